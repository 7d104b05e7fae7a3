package report

import (
	"fmt"

	"respool/internal/cli/screen"
	"respool/internal/eval"
)

// Progress shows a run as it goes, on a terminal: a line for each trial that went wrong, above a bar.
type Progress struct {
	screen *screen.Screen
	told   map[int]bool
}

// NewProgress returns the progress of a run that has just begun.
func NewProgress(s *screen.Screen) *Progress { return &Progress{s, map[int]bool{}} }

// Show brings the screen up to date.
func (p *Progress) Show(run eval.Run) {
	if !p.screen.Err.Terminal() {
		return
	}
	current := ""
	for i, t := range run.Trials {
		switch {
		case t.Verdict == eval.Running:
			current = " · " + trialName(run, t)
		case t.Verdict == eval.Judging:
			current = " · judging " + trialName(run, t)
		case (t.Verdict == eval.Failed || t.Verdict == eval.Errored) && !p.told[i] && len(run.Trials) > 1:
			p.told[i] = true
			p.screen.Err.Println(verdict(t.Verdict), screen.Plain.Of(" "+trialName(run, t)))
		}
	}
	done := run.Stats.Total - run.Stats.Pending
	p.screen.Progress(fmt.Sprintf("%s %d/%d%s%s", screen.Bar(int64(done), int64(run.Stats.Total)), done, run.Stats.Total, setbacks(run.Stats), current))
}
