package responses

import (
	"cmp"
	"encoding/json"
	"slices"

	"respool/internal/llm"
	"respool/internal/llm/wire"
)

type event struct {
	Type         string          `json:"type"`
	Error        json.RawMessage `json:"error"`
	Delta        string          `json:"delta"`
	SummaryIndex int             `json:"summary_index"`
	Item         *item           `json:"item"`
	Response     *response       `json:"response"`
}

type response struct {
	Error      json.RawMessage `json:"error"`
	Status     string          `json:"status"`
	Output     []item          `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input        int `json:"input_tokens"`
		Output       int `json:"output_tokens"`
		InputDetails struct {
			Cached int `json:"cached_tokens"`
		} `json:"input_tokens_details"`
		OutputDetails struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"output_tokens_details"`
		Cost json.RawMessage `json:"cost"`
	} `json:"usage"`
}

type decoder struct {
	out    *wire.Output
	origin string

	// streamed says that the open item's text came as deltas, so that the copy
	// in the finished item is not shown again.
	streamed bool
	summary  int
	done     int // items finished
	complete bool
}

func (d *decoder) event(raw wire.Event) error {
	if string(raw.Data) == "[DONE]" {
		return wire.ErrDone
	}
	if raw.Whole {
		var r response
		if err := wire.Decode(raw.Data, &r); err != nil {
			return err
		}
		return d.finish(r)
	}
	var e event
	if err := wire.Decode(raw.Data, &e); err != nil {
		return err
	}
	if e.Type == "error" || wire.IsSet(e.Error) {
		return wire.Failure(0, raw.Data)
	}
	switch e.Type {
	case "response.output_text.delta", "response.refusal.delta":
		d.streamed = true
		d.out.Text(e.Delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		d.streamed = true
		d.reason(e.SummaryIndex, e.Delta)
	case "response.output_item.done":
		if e.Item != nil {
			d.finishItem(*e.Item)
		}
	case "response.completed", "response.incomplete", "response.failed":
		return d.finish(*cmp.Or(e.Response, &response{}))
	}
	return nil
}

// reason starts a paragraph for each part of a summary.
func (d *decoder) reason(part int, text string) {
	if part > d.summary {
		d.summary, text = part, "\n\n"+text
	}
	d.out.Reasoning(text)
}

func (d *decoder) finishItem(it item) {
	var opaque llm.Opaque
	switch it.Type {
	case "reasoning":
		if !d.streamed {
			for i, part := range slices.Concat(it.Summary, it.Content) {
				d.reason(i, part.Text)
			}
		}
		if it.Encrypted != "" {
			opaque = wire.Seal(d.origin, itemData{ID: it.ID, Encrypted: it.Encrypted})
		}
		d.out.EndBlock(llm.PartReasoning, opaque)
	case "message":
		if !d.streamed {
			for _, part := range it.Content {
				d.out.Text(part.Text + part.Refusal)
			}
		}
		if it.Phase != "" {
			opaque = wire.Seal(d.origin, itemData{Phase: it.Phase})
		}
		d.out.EndBlock(llm.PartText, opaque)
	case "function_call":
		d.out.Call(it.CallID, it.Name, it.Arguments, opaque)
	}
	d.streamed, d.summary = false, 0
	d.done++
}

func (d *decoder) finish(r response) error {
	u := r.Usage
	d.out.Usage = llm.Usage{
		Input: u.Input, Output: u.Output, Cached: u.InputDetails.Cached, Reasoning: u.OutputDetails.Reasoning, Cost: wire.Cost(u.Cost),
	}
	if wire.IsSet(r.Error) || r.Status == "failed" {
		return wire.Failure(0, r.Error)
	}
	// An item that the token limit cut short has no event of its own. A server
	// that never marks items as done has shown the text of all of them.
	unmarked := d.done == 0 && d.streamed
	for _, it := range r.Output[min(d.done, len(r.Output)):] {
		d.streamed = d.streamed || unmarked
		d.finishItem(it)
	}
	switch r.Incomplete.Reason {
	case "max_output_tokens", "max_tokens":
		d.out.Finish = llm.FinishLength
	case "content_filter":
		d.out.Finish = llm.FinishFiltered
	}
	d.complete = true
	return wire.ErrDone
}
