package tour

import (
	"slices"

	"respool/internal/thread"
)

const (
	salesTable = `{"title": "This week at the bakery", "columns": ["Product", "Sold", "Takings", "Trend"], "rows": [
		["Sourdough", 412, "$2,884", "+6%"], ["Croissant", 968, "$3,388", "+12%"],
		["Rye loaf", 95, "$618", "-4%"], ["Cinnamon bun", 530, "$2,120", "+21%"]]}`
	salesByDay = `{"type": "line", "title": "Sold each day", "labels": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"], "series": [
		{"name": "Croissant", "values": [96, 104, 110, 108, 142, 216, 192]},
		{"name": "Cinnamon bun", "values": [48, 52, 61, 66, 84, 117, 102]}]}`
)

// choices are the charts that the person can ask for.
var choices = []struct{ name, chart string }{
	{"Bars", `{"type": "bar", "title": "Takings by product", "yLabel": "Dollars", "labels": ["Croissant", "Sourdough", "Cinnamon bun", "Rye loaf"],
		"series": [{"name": "This week", "values": [3388, 2884, 2120, 618]}, {"name": "Last week", "values": [3025, 2721, 1752, 644]}]}`},
	{"A pie", `{"type": "pie", "title": "Share of takings", "labels": ["Croissant", "Sourdough", "Cinnamon bun", "Rye loaf"],
		"series": [{"name": "Dollars", "values": [3388, 2884, 2120, 618]}]}`},
	{"A scatter plot", `{"type": "scatter", "title": "Takings against number sold", "xLabel": "Sold", "yLabel": "Dollars",
		"series": [{"name": "Bread", "points": [[412, 2884], [95, 618]]}, {"name": "Pastry", "points": [[968, 3388], [530, 2120]]}]}`},
}

func widgets(p *player) {
	p.say("A model can answer with more than text. These widgets are scripted, and so is the bakery. "+
		"Sort the table by any column, or download it.", show("table", salesTable))
	p.say("A chart keeps its numbers too, under **Data**.", show("chart", salesByDay))
	p.say("A model can also ask, and wait for your answer. The question is under **Needs you** as well, on every device.")

	question := struct {
		Question string              `json:"question"`
		Choices  []string            `json:"choices"`
		Answers  map[string][]string `json:"answers,omitempty"`
	}{Question: "How shall I draw the takings?"}
	for _, c := range choices {
		question.Choices = append(question.Choices, c.name)
	}
	call := pretence{tool: "show_widget", title: "Ask: " + question.Question, widget: widget("question", question)}
	request := thread.ApprovalRequest{Type: thread.ApproveQuestion, Title: question.Question}
	decision := p.ask(call, request, func(d thread.ApprovalDecision) pretence {
		question.Answers = d.Answers
		call.widget = widget("question", question)
		call.then = []thread.Payload{thread.ShowWidget{Widget: call.widget}}
		return call
	})

	text, chart := "You left it to me, so here are bars.", choices[0].chart
	for _, c := range choices {
		if slices.Contains(decision.Answers["choice"], c.name) {
			text, chart = c.name+", then.", c.chart
		}
	}
	p.say(text, show("chart", chart))
}
