package judge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"respool/internal/eval"
	"respool/internal/thread"
)

type reply struct {
	Outcomes []struct {
		Number    int         `json:"number"`
		Score     json.Number `json:"score"`
		Reasoning string      `json:"reasoning"`
	} `json:"outcomes"`
	CriticalFailure flag              `json:"criticalFailure"`
	CriticalReason  string            `json:"criticalReason"`
	Reasoning       string            `json:"reasoning"`
	Improvements    []json.RawMessage `json:"improvements"`
}

// flag is a boolean, which a model may also give in words.
type flag struct {
	set   bool
	words string
}

func (f *flag) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &f.set) == nil {
		return nil
	}
	if err := json.Unmarshal(data, &f.words); err != nil {
		return err
	}
	switch strings.ToLower(strings.Trim(f.words, " .")) {
	case "", "false", "no", "none", "null", "n/a":
	case "true", "yes":
		f.set, f.words = true, ""
	default:
		f.set = true
	}
	return nil
}

// objects finds a reply's JSON: bare, fenced, or else after some words.
func objects(text string) []json.RawMessage {
	found := eval.JSONIn(text)
	for rest := text; len(found) == 0 || rest != text; {
		start := strings.Index(rest, "{")
		if start < 0 {
			break
		}
		var object json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(rest[start:]))
		if decoder.Decode(&object) != nil {
			return nil // what follows may be a quotation inside an object that was cut off
		}
		found, rest = append(found, object), rest[start+int(decoder.InputOffset()):]
	}
	return found
}

// parse reads the last JSON of a reply, because a judge may first quote what it is judging.
func parse(text string, outcomes []string) (*eval.Judgement, error) {
	found := objects(text)
	if len(found) == 0 {
		return nil, fmt.Errorf("its reply is not JSON: “%s”", thread.OneLine(text, 120))
	}
	var r reply
	if json.Unmarshal(found[len(found)-1], &r) != nil {
		return nil, fmt.Errorf("its reply is not in the form that was asked for: “%s”", thread.OneLine(text, 120))
	}
	if len(r.Outcomes) != len(outcomes) {
		return nil, fmt.Errorf("it scored %d outcomes, and the case has %d", len(r.Outcomes), len(outcomes))
	}
	j := &eval.Judgement{Reasoning: strings.TrimSpace(r.Reasoning), Outcomes: make([]eval.OutcomeScore, len(outcomes))}
	for i, given := range r.Outcomes {
		at := cmp.Or(given.Number, i+1) - 1
		if at < 0 || at >= len(outcomes) || j.Outcomes[at].Outcome != "" {
			return nil, errors.New("it did not score each outcome once")
		}
		score, err := given.Score.Float64()
		if err != nil || score != 0 && score != 0.5 && score != 1 {
			return nil, fmt.Errorf("its score for outcome %d is not 1, 0.5 or 0", at+1)
		}
		j.Outcomes[at] = eval.OutcomeScore{Outcome: outcomes[at], Score: score, Reasoning: strings.TrimSpace(given.Reasoning)}
		j.Score += score
	}
	j.Score /= float64(len(outcomes))
	if r.CriticalFailure.set {
		j.CriticalFailure = cmp.Or(strings.TrimSpace(r.CriticalReason), r.CriticalFailure.words, "It gave no reason.")
	}
	for _, given := range r.Improvements {
		if better := improvement(given); better.Issue+better.Recommendation != "" {
			j.Improvements = append(j.Improvements, better)
		}
	}
	return j, nil
}

// improvement is lenient, since advice does not bear on the verdict.
func improvement(given json.RawMessage) (better eval.Improvement) {
	if json.Unmarshal(given, &better.Recommendation) != nil {
		_ = json.Unmarshal(given, &better) // the fields that can be read are kept
	}
	if better.Priority = strings.ToLower(better.Priority); !slices.Contains([]string{"high", "low"}, better.Priority) {
		better.Priority = "medium"
	}
	return better
}
