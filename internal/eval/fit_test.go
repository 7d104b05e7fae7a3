package eval

import (
	"slices"
	"strings"
	"testing"
)

func TestADraftThatIsTooLargeGivesUpItsOldestMessagesFirst(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	s := Spec{Name: "n", InitialPrompt: "p", ExpectedOutcomes: []string{"o"}}.Normalized()
	for _, text := range []string{"first", "second", "third"} {
		s.History = append(s.History, Turn{Role: "user", Text: text + megabyte}, Turn{Role: "assistant", Text: text})
	}
	for results, want := range map[int][3]int{2: {6, 2, 0}, 3: {4, 3, 1}, 7: {0, 5, 2}} {
		s.Recorded = slices.Repeat([]Call{{Tool: "read_file", Output: megabyte}}, results)
		fitted, notes := s.Fitted()
		if got := [3]int{len(fitted.History), len(fitted.Recorded), len(notes)}; got != want {
			t.Errorf("with %d results: got %v messages, results and notes, want %v", results, got, want)
		}
		if err := fitted.Validate(); err != nil {
			t.Error(err)
		}
	}
}
