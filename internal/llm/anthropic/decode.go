package anthropic

import (
	"cmp"
	"encoding/json"

	"respool/internal/llm"
	"respool/internal/llm/wire"
)

// event is any event of a stream, or a whole reply.
type event struct {
	Type    string          `json:"type"`
	Error   json.RawMessage `json:"error"`
	Message struct {
		Usage usage `json:"usage"`
	} `json:"message"`
	Block block `json:"content_block"`
	Delta struct {
		Text        string `json:"text"`
		Thinking    string `json:"thinking"`
		Signature   string `json:"signature"`
		PartialJSON string `json:"partial_json"`
		StopReason  string `json:"stop_reason"`
	} `json:"delta"`
	Usage usage `json:"usage"`

	Content    []block `json:"content"`
	StopReason string  `json:"stop_reason"`
}

type usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
}

type decoder struct {
	out    *wire.Output
	origin string

	open     block
	args     []byte
	usage    usage
	complete bool
}

func (d *decoder) event(raw wire.Event) error {
	if string(raw.Data) == "[DONE]" {
		return wire.ErrDone
	}
	var e event
	if err := wire.Decode(raw.Data, &e); err != nil {
		return err
	}
	if wire.IsSet(e.Error) {
		return wire.Failure(0, raw.Data)
	}
	d.count(e.Message.Usage)
	d.count(e.Usage)
	if raw.Whole {
		for _, b := range e.Content {
			d.startBlock(b)
		}
		d.stop(e.StopReason)
		return nil
	}
	switch e.Type {
	case "content_block_start":
		d.startBlock(e.Block)
	case "content_block_delta":
		d.out.Text(e.Delta.Text)
		d.out.Reasoning(e.Delta.Thinking)
		d.open.Signature += e.Delta.Signature
		d.args = append(d.args, e.Delta.PartialJSON...)
	case "content_block_stop":
		d.endBlock()
	case "message_delta":
		if e.Delta.StopReason != "" {
			d.stop(e.Delta.StopReason)
		}
	case "message_stop":
		d.stop("")
		return wire.ErrDone
	}
	return nil
}

func (d *decoder) startBlock(b block) {
	d.endBlock()
	d.open = b
	d.out.Text(b.Text)
	if b.Thinking != nil {
		d.out.Reasoning(*b.Thinking)
	}
}

func (d *decoder) endBlock() {
	switch b := d.open; b.Type {
	case "text":
		d.out.EndBlock(llm.PartText, llm.Opaque{})
	case "thinking", "redacted_thinking":
		var opaque llm.Opaque
		if data := (thinkingData{Signature: b.Signature, Redacted: b.Data}); data != (thinkingData{}) {
			opaque = wire.Seal(d.origin, data)
		}
		d.out.EndBlock(llm.PartReasoning, opaque)
	case "tool_use":
		args := string(d.args)
		// A stream opens every call with {}, which says nothing about whether
		// its arguments were cut off.
		if args == "" && string(b.Input) != "{}" {
			args = wire.Arguments(b.Input)
		}
		d.out.Call(b.ID, b.Name, args, llm.Opaque{})
	}
	d.open, d.args = block{}, nil
}

func (d *decoder) stop(reason string) {
	d.endBlock()
	d.complete = true
	switch reason {
	case "max_tokens", "model_context_window_exceeded":
		d.out.Finish = llm.FinishLength
	case "refusal":
		d.out.Finish = llm.FinishFiltered
	}
}

// count keeps the latest figures, which are running totals.
func (d *decoder) count(next usage) {
	u := &d.usage
	u.Input, u.Output = cmp.Or(next.Input, u.Input), cmp.Or(next.Output, u.Output)
	u.CacheWrite, u.CacheRead = cmp.Or(next.CacheWrite, u.CacheWrite), cmp.Or(next.CacheRead, u.CacheRead)
}

func (d *decoder) end(err error) error {
	u := d.usage
	d.out.Usage = llm.Usage{Input: u.Input + u.CacheWrite + u.CacheRead, Output: u.Output, Cached: u.CacheRead}
	return wire.Outcome(d.complete, err)
}
