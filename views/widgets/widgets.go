// Package widgets draws the typed results of tools.
package widgets

import (
	"encoding/json"

	"github.com/a-h/templ"

	"respool/internal/markdown"
	"respool/internal/thread"
	"respool/views/ui"
)

// Place says where a widget is shown.
type Place struct {
	ID      string // unique on the page; a prefix for the widget's own ids
	Thread  string
	Message string
	Block   int64 // the seq of the block that carries it; zero in an approval
	// ReadOnly is set in a replay, a share or an export, where a widget must offer nothing that writes.
	ReadOnly bool
}

// Render draws a widget.
func Render(at Place, w thread.Widget) templ.Component {
	return ui.Nodes(markdown.Code(at.ID+"c", "json", string(w.Data)))
}

// LiveTerminal is the widget for the output of a tool that is still running.
func LiveTerminal(command, output string) thread.Widget {
	data, _ := json.Marshal(map[string]string{"command": command, "output": output}) // strings always marshal
	return thread.Widget{Name: "terminal", Data: data}
}
