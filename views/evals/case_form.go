package evals

import (
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"respool/internal/eval"
	"respool/views/ui"
)

// CaseValues fills a case's form. The inputs have the names of the fields in a file of cases.
func CaseValues(s eval.Spec) url.Values {
	v := url.Values{
		"name": {s.Name}, "description": {s.Description}, "category": {s.Category}, "subcategory": {s.Subcategory},
		"difficulty": {string(s.Difficulty)}, "labels": {strings.Join(s.Labels, ", ")}, "initialPrompt": {s.InitialPrompt},
		"expectedOutcomes": slices.Clone(s.ExpectedOutcomes), "realTools": {ui.When(s.RealTools, "on")},
	}
	for _, item := range s.Context {
		v.Add("context.description", item.Description)
		v.Add("context.value", item.Value)
	}
	for _, check := range s.Checks {
		v.Add("checks.type", string(check.Type))
		v.Add("checks.value", check.Value)
	}
	return v
}

// Spec reads a case's form over the case that it was filled from, which supplies what has no input.
func (f Form) Spec(from eval.Spec) eval.Spec {
	s := eval.Spec{
		Name: f.Get("name"), Description: f.Get("description"), Category: f.Get("category"), Subcategory: f.Get("subcategory"),
		Difficulty: eval.Difficulty(f.Get("difficulty")), Labels: from.Labels, InitialPrompt: f.Get("initialPrompt"),
		Context: f.context(), ExpectedOutcomes: f.outcomes(), Checks: f.checks(), RealTools: f.Get("realTools") != "", Recording: from.Recording,
	}
	// An imported label may hold a comma.
	if f.Get("labels") != strings.Join(from.Labels, ", ") {
		s.Labels = strings.Split(f.Get("labels"), ",")
	}
	return s
}

func (f Form) outcomes() []string {
	return slices.DeleteFunc(slices.Clone(f.Values["expectedOutcomes"]), blank)
}

func (f Form) checks() (checks []eval.Check) {
	for i, value := range f.Values["checks.value"] {
		if !blank(value) {
			checks = append(checks, eval.Check{Type: eval.CheckType(f.at("checks.type", i)), Value: value})
		}
	}
	return checks
}

func (f Form) context() (items []eval.ContextItem) {
	for i, value := range f.Values["context.value"] {
		if description := f.at("context.description", i); !blank(description + value) {
			items = append(items, eval.ContextItem{Description: description, Value: value})
		}
	}
	return items
}

func (f Form) at(name string, i int) string {
	if values := f.Values[name]; i < len(values) {
		return values[i]
	}
	return ""
}

// rowMarks ties the problem to a row of a group, if the row is the one at fault.
func (f Form) rowMarks(group string, atFault bool) templ.Attributes {
	if !atFault {
		return nil
	}
	return f.marks(group)
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
