package e2e

import (
	"testing"
)

func TestReloadShowsTheWholePartialAnswerAndGoesOn(t *testing.T) {
	s := start(t, nil)
	tab := s.open("/new")
	tab.say("Count")
	r := s.reply()
	r.Text("One, ", "two, ")
	tab.writing("One, two,")

	tab.reload()
	tab.writing("One, two,")
	r.Text("three, ")
	tab.writing("One, two, three,")
	r.end("four.")
	tab.finished()
	tab.reads(".prose", "One, two, three, four.")
}
