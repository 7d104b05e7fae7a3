package evals

import (
	"testing"

	"respool/internal/eval"
)

func TestARunsCostSaysWhenSomeOfItIsUnknown(t *testing.T) {
	priced := eval.Trial{Verdict: eval.Passed, Metrics: eval.Metrics{Cost: new(1.5)}}
	free := eval.Trial{Verdict: eval.Passed, Metrics: eval.Metrics{Cost: new(0.0)}}
	unpriced := eval.Trial{Verdict: eval.Failed}
	for want, trials := range map[string][]eval.Trial{
		"$1.50":          {priced, {Verdict: eval.Cancelled}},
		"at least $1.50": {priced, unpriced},
		"":               {free, unpriced},
	} {
		var p RunPage
		p.Trials = trials
		if got := p.spent(eval.Stats{Cost: trials[0].Metrics.Cost}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
