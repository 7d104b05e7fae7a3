package markdown

import (
	"html"
	"maps"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// address returns a destination that may be linked to, or nil. What goes into
// the page is the parsed address written out again, so the host shown is the
// host a browser visits.
func address(destination []byte, resolveEscapes bool) *url.URL {
	u, err := url.Parse(string(util.URLEscape(destination, resolveEscapes)))
	if err != nil {
		return nil
	}
	if u.Scheme == "" && u.Host != "" {
		u.Scheme = "https"
	}
	if (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" || u.Scheme == "mailto" && u.Opaque != "" {
		return u
	}
	return nil
}

// anchor writes what label writes as a link to u. Without an address, or inside
// another link, it is only the label.
func (w *inlineWriter) anchor(u *url.URL, class string, title []byte, label func()) {
	if u == nil || w.inLink {
		if class != "" {
			w.put(`<span class="`, class, `">`)
			defer w.put("</span>")
		}
		label()
		return
	}
	w.put("<a")
	if class != "" {
		w.put(` class="`, class, `"`)
	}
	w.put(` href="`, html.EscapeString(u.String()), `"`)
	if len(title) > 0 {
		w.put(` title="`)
		goldhtml.DefaultWriter.Write(w, title)
		w.put(`"`)
	}
	w.put(` rel="noopener noreferrer nofollow" target="_blank">`)
	w.inLink = true
	label()
	w.inLink = false
	w.put("</a>")
}

func (w *inlineWriter) link(n *ast.Link) {
	w.anchor(address(n.Destination, true), "", n.Title, func() { w.kids(n) })
}

func (w *inlineWriter) autoLink(n *ast.AutoLink) {
	destination := n.URL(w.source)
	if n.AutoLinkType == ast.AutoLinkEmail {
		destination = append([]byte("mailto:"), destination...)
	}
	w.anchor(address(destination, false), "", nil, func() { w.put(escape(string(n.Label(w.source)))) })
}

// image writes a link in place of the image: loading it would tell its host
// whatever the address holds.
func (w *inlineWriter) image(n *ast.Image) {
	u := address(n.Destination, true)
	if u != nil && u.Host == "" {
		u = nil
	}
	w.anchor(u, "image-link", n.Title, func() {
		if w.kids(n); !n.HasChildren() {
			w.put("Image")
		}
		if u != nil {
			w.put(" <small>(", escape(normalise(u.Hostname())), ")</small>")
		}
	})
}

// definitions holds the link reference definitions seen so far.
type definitions struct {
	known    map[string]parser.Reference // shared between copies, so never changed
	missed   bool                        // a label was looked up in vain
	late     bool                        // a definition came after that
	expanded int                         // bytes that references have added
}

var definitionParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)
})

// define takes the line if it defines an address that may be linked to. Any
// other line, such as "[Note]: careful", stays text.
func (ds *definitions) define(line string) bool {
	if !strings.HasPrefix(line, "[") || !strings.Contains(line, "]:") {
		return false
	}
	context := parser.NewContext()
	definitionParser().Parse(text.NewReader([]byte(line)), parser.WithContext(context))
	found := context.References()
	if len(found) != 1 || address(found[0].Destination(), true) == nil {
		return false
	}
	label := util.ToLinkReference(found[0].Label())
	if _, ok := ds.known[label]; ok {
		return true
	}
	if len(ds.known) == maxDefinitions {
		return false
	}
	known := map[string]parser.Reference{label: found[0]}
	maps.Copy(known, ds.known)
	ds.known, ds.late = known, ds.missed
	return true
}

func (ds *definitions) find(label string) (parser.Reference, bool) {
	ref, ok := ds.known[label]
	if !ok || ds.expanded > maxLinkBytes {
		ds.missed = true
		return nil, false
	}
	ds.expanded += len(ref.Destination()) + len(ref.Title())
	return ref, true
}
