package evaluator

import (
	"context"

	"respool/internal/account"
	"respool/internal/eval/judge"
	"respool/internal/thread"
)

// Judge names the model that judges by default, or is "" when there is none.
func (s *Service) Judge() string {
	name, _ := s.opts.Catalog.JudgeName(s.opts.Judge) // Start says what is wrong
	return name
}

// judgeOf returns a judge whose tokens count towards a person's usage, unless they have none left.
func (s *Service) judgeOf(ctx context.Context, person, choice string) (judge.Judge, error) {
	if err := s.opts.MayCall(account.With(ctx, account.Person{ID: person})); err != nil {
		return judge.Judge{}, err
	}
	model, err := s.opts.Catalog.JudgeModel(ctx, choice)
	return judge.Judge{Chain: model.Chain, NoStream: model.NoStream, Info: model.Info, Spent: func(model string, usage thread.Usage) {
		if err := s.store.AddUsage(context.WithoutCancel(ctx), person, model, &usage); err != nil {
			s.opts.Log.Warn("cannot count a judge's tokens", "error", err)
		}
	}}, err
}
