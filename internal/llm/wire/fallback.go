package wire

import (
	"errors"
	"fmt"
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

// Temperature returns the temperature to send, which is nil once refused.
func (p *Plan) Temperature(req llm.Request) *float64 {
	if req.Temperature == nil || p.Uses(Fallback{
		Name:   fmt.Sprint("temperature ", *req.Temperature, " ", req.ReasoningEffort),
		Signs:  []string{"temperature"},
		Notice: fmt.Sprintf("%s refused the temperature %g, so its default is used.", req.Model, *req.Temperature),
	}) {
		return nil
	}
	return req.Temperature
}

// Effort returns the reasoning effort to send, which is "" once refused.
func (p *Plan) Effort(req llm.Request, signs ...string) string {
	if req.ReasoningEffort == "" || p.Uses(Fallback{
		Name:   fmt.Sprint("effort ", req.ReasoningEffort, " ", req.MaxTokens, len(req.Tools) > 0),
		Signs:  signs,
		Notice: fmt.Sprintf("%s refused the reasoning effort %q, so its default is used.", req.Model, req.ReasoningEffort),
	}) {
		return ""
	}
	return req.ReasoningEffort
}

// Tools returns the tools to offer, which are none once refused.
func (p *Plan) Tools(req llm.Request) []llm.Tool {
	if len(req.Tools) == 0 || p.Uses(Fallback{
		Name: "tools",
		Signs: []string{
			"not support tool", "n't support tool", "that support tool", "tools is not supported", "tools are not supported",
			"tool calling is not supported", "not support function calling", "enable-auto-tool-choice", "tools param requires",
		},
		Notice: req.Model + " cannot use tools on this server, so it answers without them.",
	}) {
		return nil
	}
	return req.Tools
}
