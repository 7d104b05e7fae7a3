package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"respool/internal/thread"
)

// DailyUsage is what a person used of a model on a day.
type DailyUsage struct {
	Day, Person, Model string
	thread.Total
}

// Day names the day that usage at a time counts for. It is in UTC, so that all nodes agree.
func Day(at time.Time) string { return at.UTC().Format(time.DateOnly) }

// Usage lists usage from a day on, for one person or, if person is empty, for all.
func (q queries) Usage(ctx context.Context, person, since string) ([]DailyUsage, error) {
	scan := func(rows *sql.Rows, u *DailyUsage) error {
		return rows.Scan(&u.Day, &u.Person, &u.Model, &u.Input, &u.Output, &u.Cost, &u.Priced, &u.Unpriced)
	}
	return all(ctx, q, scan, `SELECT day, person, model, input_tokens, output_tokens, cost, priced, unpriced FROM daily_usage
		WHERE day >= $1 AND $2 IN ('', person) ORDER BY day, person, model`, since, person)
}

// TokensToday sums a person's input and output.
func (q queries) TokensToday(ctx context.Context, person string) (int, error) {
	return one(ctx, q, scanValue[int], `SELECT CAST(coalesce(sum(input_tokens + output_tokens), 0) AS BIGINT) FROM daily_usage
		WHERE day = $1 AND person = $2`, Day(time.Now()), person)
}

// AddUsage counts a model call that no thread's log records. A nil usage is a call that reported nothing.
func (s *Store) AddUsage(ctx context.Context, person, model string, u *thread.Usage) error {
	return s.write(ctx, func(tx *tx) error { return tx.addUsage(person, model, u) })
}

func (t *tx) addUsage(person, model string, u *thread.Usage) error {
	var call thread.Total
	call.Add(u)
	return t.do(`INSERT INTO daily_usage (day, person, model, input_tokens, output_tokens, cost, priced, unpriced) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (day, person, model) DO UPDATE SET input_tokens = daily_usage.input_tokens + $4, output_tokens = daily_usage.output_tokens + $5,
		cost = daily_usage.cost + $6, priced = daily_usage.priced + $7, unpriced = daily_usage.unpriced + $8`,
		Day(time.UnixMilli(t.now)), person, model, max(call.Input, 0), max(call.Output, 0), call.Cost, call.Priced, call.Unpriced)
}

// TokensToday is the query inside a write.
func (l *Log) TokensToday(person string) (int, error) { return l.tx.TokensToday(l.tx.ctx, person) }

// charge counts a model call for the person whom its run is for. It is not among the
// projections, because what is imported or copied has used nothing here.
func (l *Log) charge(e thread.Event) error {
	var used *thread.Usage
	switch d := e.Data.(type) {
	case thread.ModelEnd:
		used = d.Usage
	case thread.Summary:
		used = d.Usage
	default:
		return nil
	}
	const events = `SELECT ` + eventColumns + ` FROM events WHERE thread = $1`
	first, err := one(l.tx.ctx, l.tx.queries, scanEvent, events+` AND message = $2 ORDER BY seq LIMIT 1`, l.Thread.ID, e.Message)
	if err != nil {
		return err
	}
	call, err := one(l.tx.ctx, l.tx.queries, scanEvent, events+` AND message = $2 AND kind = 'model.start' ORDER BY seq DESC LIMIT 1`, l.Thread.ID, e.Message)
	if errors.Is(err, ErrNotFound) { // a summary can come before a run's first call
		call, err = one(l.tx.ctx, l.tx.queries, scanEvent, events+` AND kind = 'model.start' ORDER BY seq DESC LIMIT 1`, l.Thread.ID)
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	model := "unknown"
	if start, ok := call.Data.(thread.ModelStart); ok {
		model = start.Channel + "/" + start.Model
	}
	return l.tx.addUsage(l.Thread.Person(first.By), model, used)
}
