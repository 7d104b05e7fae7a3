package wire

import (
	"errors"
	"net/http"
	"slices"
	"sync"

	"respool/internal/llm"
)

// Fallback is a second way to put a request, for when the first is refused.
type Fallback struct {
	// Name includes the values that the refusal may depend on.
	Name string
	// Signs are lower-case phrases, one of which the refusal holds.
	Signs []string
	// Notice tells the person what was given up, if that matters to them.
	Notice string
	// Once is for a refusal of one history, which says nothing of the next.
	Once bool
}

// Plan tells an adapter which fallbacks to use while it builds a request.
type Plan struct {
	taken   []Fallback
	offered []Fallback
}

// Uses reports whether to use f. If not, f is on offer should the request be
// refused. Of several that fit a refusal, the first offered is taken.
func (p *Plan) Uses(f Fallback) bool {
	if slices.ContainsFunc(p.taken, func(taken Fallback) bool { return taken.Name == f.Name }) {
		return true
	}
	p.offered = append(p.offered, f)
	return false
}

// Fallbacks remembers, for each model, the fallbacks that worked. The zero
// value is ready.
type Fallbacks struct {
	mu      sync.Mutex
	byModel map[string][]Fallback
}

// Try calls send, and again with one more fallback for each refusal that names
// one, as long as nothing has been put out.
func (f *Fallbacks) Try(model string, out *Output, send func(*Plan) error) error {
	f.mu.Lock()
	taken := slices.Clone(f.byModel[model])
	f.mu.Unlock()
	known := len(taken)
	for {
		plan := Plan{taken: taken}
		err := send(&plan)
		if err == nil || out.begun {
			f.remember(model, taken[known:])
			return err
		}
		next := slices.IndexFunc(plan.offered, func(offer Fallback) bool { return refuses(err, offer) })
		if next < 0 {
			return err
		}
		taken = append(taken, plan.offered[next])
		if notice := plan.offered[next].Notice; notice != "" {
			out.Notice(notice)
		}
	}
}

func (f *Fallbacks) remember(model string, learned []Fallback) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fallback := range learned {
		if fallback.Once {
			continue
		}
		if f.byModel == nil {
			f.byModel = map[string][]Fallback{}
		}
		f.byModel[model] = append(f.byModel[model], fallback)
	}
}

// refuses counts a 500 too, which is how llama.cpp reports a template's objection.
func refuses(err error, offer Fallback) bool {
	e, ok := errors.AsType[*llm.Error](err)
	return ok && (e.Class == llm.ClassInvalid || e.Status == http.StatusInternalServerError) && Mentions(e.Message, offer.Signs...)
}
