package server

import (
	"respool/internal/tool"
	"respool/internal/tool/present"
	"respool/views/widgets"
)

// widgetTool offers a model the widgets that the views can draw.
func widgetTool() tool.Tool {
	var offered []present.Widget
	for _, kind := range widgets.Offered() {
		offered = append(offered, present.Widget{Name: kind.Name, Description: kind.Description, Example: kind.Example})
	}
	return present.New(offered, widgets.Check)
}
