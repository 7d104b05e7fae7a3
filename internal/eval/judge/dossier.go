package judge

import (
	"bytes"
	"encoding/json"
	"fmt"

	"respool/internal/eval"
	"respool/internal/thread"
)

// shortest is the least that is kept of a text, in bytes.
const shortest = 128

type numbered struct {
	Number  int    `json:"number"`
	Outcome string `json:"outcome"`
}

type said struct {
	Role thread.Role `json:"role"`
	Text string      `json:"text"`
}

// document is what the model reads. As JSON strings, the agent's words cannot pass for another part of it.
type document struct {
	Earlier    []said             `json:"earlierConversation,omitempty"`
	Context    []eval.ContextItem `json:"context,omitempty"`
	Task       string             `json:"task"`
	Files      []string           `json:"attachedFiles,omitempty"`
	Outcomes   []numbered         `json:"expectedOutcomes,omitempty"`
	Trajectory []eval.Step        `json:"trajectory"`
}

// dossier keeps every step, and shortens the longest texts until the whole fits the budget.
func dossier(c eval.Spec, w eval.Work, budget int) (string, error) {
	for limit := budget; ; limit /= 2 {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(documentOf(c, w, limit)); err != nil {
			return "", fmt.Errorf("write out the trajectory: %w", err)
		}
		if text.Len() <= budget || limit/2 < shortest {
			return text.String(), nil
		}
	}
}

func documentOf(c eval.Spec, w eval.Work, limit int) document {
	d := document{Task: eval.Shorten(c.InitialPrompt, limit), Trajectory: w.Shortened(limit).Trajectory}
	for _, turn := range c.History {
		d.Earlier = append(d.Earlier, said{turn.Role, eval.Shorten(turn.Text, limit)})
	}
	for _, item := range c.Context {
		d.Context = append(d.Context, eval.ContextItem{Description: item.Description, Value: eval.Shorten(item.Value, limit)})
	}
	for _, file := range c.Files {
		d.Files = append(d.Files, file.Name)
	}
	for i, outcome := range c.ExpectedOutcomes {
		d.Outcomes = append(d.Outcomes, numbered{i + 1, outcome})
	}
	return d
}
