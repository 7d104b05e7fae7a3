package widgets

import "github.com/a-h/templ"

// Bars draws one series as a bar chart for a page, outside any thread. id is unique on the page.
// There is a value for each label; nil is a gap, and at least one is not.
func Bars(id, title, unit string, labels []string, values []*float64) templ.Component {
	c := chart{Type: "bar", Title: title, Series: []series{{Name: unit, Values: values}}}
	for _, label := range labels {
		c.Labels = append(c.Labels, cell(label))
	}
	return c.view(Place{ID: id, Block: 1, ReadOnly: true})
}
