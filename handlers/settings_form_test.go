package handlers_test

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"respool/internal/server/servertest"
)

// tab is a browser without scripts. It sends what a page's form holds, so that tests
// see whether the page and its handler agree.
type tab struct {
	servertest.Reply
	t      *testing.T
	client *servertest.Client
	path   string
	root   *html.Node
}

func openTab(t *testing.T, s *servertest.Server, path string) *tab {
	t.Helper()
	return (&tab{t: t, client: s.Browser()}).visit(path)
}

func (b *tab) visit(path string) *tab {
	b.t.Helper()
	return b.load(path, b.client.Get(path))
}

// load follows redirects. No page may hold a secret, and those of these tests all say so.
func (b *tab) load(path string, reply servertest.Reply) *tab {
	b.t.Helper()
	if reply.Status == http.StatusSeeOther {
		return b.visit(reply.Header.Get("Location"))
	}
	root, err := html.Parse(strings.NewReader(reply.Lacks("very-secret", servertest.ModelKey).Body))
	if err != nil {
		b.t.Fatal(err)
	}
	b.Reply, b.path, b.root = reply, path, root
	return b
}

func attribute(n *html.Node, name string) (string, bool) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return n.Attr[i].Val, true
}

func valueOf(n *html.Node, name string) string {
	value, _ := attribute(n, name)
	return value
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return text.String()
}

// last finds the last element that matches, which in a table is in the blank row.
func (b *tab) last(what string, matches func(*html.Node) bool) (found *html.Node) {
	b.t.Helper()
	for n := range b.root.Descendants() {
		if n.Type == html.ElementNode && matches(n) {
			found = n
		}
	}
	if found == nil {
		b.t.Fatalf("%s has no %s:\n%s", b.path, what, b.Body)
	}
	return found
}

func (b *tab) labelled(tag, label string) *html.Node {
	b.t.Helper()
	return b.last(tag+" "+label, func(n *html.Node) bool {
		return n.Data == tag && (strings.TrimSpace(textOf(n)) == label || valueOf(n, "aria-label") == label)
	})
}

// fill takes pairs of an input's name and a value, which a select or a box has to offer.
func (b *tab) fill(pairs ...string) *tab {
	b.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		input := b.last("input "+pair[0]+" for "+pair[1], func(n *html.Node) bool {
			return valueOf(n, "name") == pair[0] && (!isBox(n) || valueOf(n, "value") == pair[1])
		})
		if input.Data == "select" {
			b.last("option "+pair[1], func(n *html.Node) bool { return n.Parent == input && valueOf(n, "value") == pair[1] })
		}
		input.Attr = slices.Insert(input.Attr, 0, html.Attribute{Key: "filled", Val: pair[1]})
	}
	return b
}

// correct retypes the input that holds a value.
func (b *tab) correct(value, with string) *tab {
	b.t.Helper()
	input := b.last("input with "+value, func(n *html.Node) bool { return n.Data == "input" && valueOf(n, "value") == value })
	input.Attr = append(input.Attr, html.Attribute{Key: "filled", Val: with})
	return b
}

func isBox(n *html.Node) bool {
	return valueOf(n, "type") == "checkbox" || valueOf(n, "type") == "radio"
}

func formValues(form *html.Node) url.Values {
	values := url.Values{}
	for n := range form.Descendants() {
		name := valueOf(n, "name")
		if name == "" || n.Data == "button" || isDisabled(n) {
			continue
		}
		value, filled := attribute(n, "filled")
		_, checked := attribute(n, "checked")
		switch {
		case filled && valueOf(n, "type") == "radio":
			values.Del(name)
		case filled:
		case isBox(n) && (!checked || valueOf(n, "type") == "radio" && values.Has(name)):
			continue
		case n.Data == "textarea":
			value = textOf(n)
		case n.Data == "select":
			for option := range n.ChildNodes() {
				if _, selected := attribute(option, "selected"); selected || option == n.FirstChild {
					value = valueOf(option, "value")
				}
			}
		default:
			value = valueOf(n, "value")
		}
		values.Add(name, strings.ReplaceAll(value, "\n", "\r\n"))
	}
	return values
}

func isDisabled(n *html.Node) bool {
	_, disabled := attribute(n, "disabled")
	return disabled || n.Parent != nil && isDisabled(n.Parent)
}

func (b *tab) press(label string) *tab {
	b.t.Helper()
	button := b.labelled("button", label)
	form := button
	for form.Data != "form" {
		form = form.Parent
	}
	values, action := formValues(form), cmp.Or(valueOf(form, "action"), b.path)
	if name := valueOf(button, "name"); name != "" {
		values.Set(name, valueOf(button, "value"))
	}
	return b.load(action, b.client.Do(http.MethodPost, action, "application/x-www-form-urlencoded", strings.NewReader(values.Encode())))
}

func (b *tab) follow(label string) *tab {
	b.t.Helper()
	return b.visit(valueOf(b.labelled("a", label), "href"))
}

// holds checks pairs of an input's name and what would be sent for it, with commas between the inputs of one name.
func (b *tab) holds(pairs ...string) *tab {
	b.t.Helper()
	values := formValues(b.root)
	for pair := range slices.Chunk(pairs, 2) {
		if got := strings.Join(values[pair[0]], ","); got != pair[1] {
			b.t.Errorf("%s: %s holds %q, want %q", b.path, pair[0], got, pair[1])
		}
	}
	return b
}

// refuses checks that the page marks one input as wrong and says why.
func (b *tab) refuses(name, why string) *tab {
	b.t.Helper()
	b.Want(http.StatusBadRequest, why)
	if got := valueOf(b.last("marked input", func(n *html.Node) bool { return valueOf(n, "aria-invalid") == "true" }), "name"); got != name {
		b.t.Errorf("%s: %s is marked as wrong, want %s", b.path, got, name)
	}
	return b
}

func (b *tab) isAt(prefix string) *tab {
	b.t.Helper()
	if b.Want(http.StatusOK); !strings.HasPrefix(b.path, prefix) {
		b.t.Fatalf("the tab is at %s, want %s", b.path, prefix)
	}
	return b
}
