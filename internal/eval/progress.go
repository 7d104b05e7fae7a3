package eval

// EventType says what an event of a run's stream tells.
type EventType string

// The types of event. A stream ends with one of the last three.
const (
	EventStarted   EventType = "started"
	EventProgress  EventType = "progress"
	EventCompleted EventType = "completed"
	EventCancelled EventType = "cancelled"
	EventError     EventType = "error" // the stream has failed; the run goes on
)

// Event is one message of a run's stream.
type Event struct {
	Type  EventType `json:"type"`
	RunID string    `json:"runId"`
	// Total and Completed count trials: cases × targets × repeats.
	Total     int `json:"totalTestCases"`
	Completed int `json:"completedCount"`

	// Index, CaseID and Trial say which trial a progress event is about.
	Index  int    `json:"currentTestCaseIndex"`
	CaseID string `json:"currentTestCaseId,omitempty"`
	Trial  *Trial `json:"trial,omitempty"`

	Cases []CaseRef `json:"testCases,omitempty"` // with EventStarted
	Run   *Run      `json:"run,omitempty"`       // with EventStarted, EventCompleted and EventCancelled
	Error string    `json:"error,omitempty"`
}

// Events tells what has happened between two states of a run. For the first state, before is nil.
func Events(before *Run, now Run) []Event {
	var events []Event
	e := Event{RunID: now.ID, Total: len(now.Trials)}
	if before == nil {
		events = append(events, Event{Type: EventStarted, RunID: e.RunID, Total: e.Total, Cases: now.Cases, Run: &now})
	} else {
		e.Completed = before.Stats.Total - before.Stats.Pending
	}
	for i, t := range now.Trials {
		was := Pending
		if before != nil {
			was = before.Trials[i].Verdict
		}
		if t.Verdict == was {
			continue
		}
		if t.Verdict.Final() && !was.Final() {
			e.Completed++
		}
		if e.Type, e.Index, e.CaseID, e.Trial = EventProgress, i, now.Cases[t.Case].ID, &t; t.Begun {
			events = append(events, e)
		}
	}
	if !now.Status.Active() {
		events = append(events, Event{Type: EventType(now.Status), RunID: e.RunID, Total: e.Total, Completed: e.Completed, Index: e.Index, Run: &now})
	}
	return events
}
