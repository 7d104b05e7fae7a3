package markdown

import (
	"strings"

	"respool/internal/dom"
)

// paragraph is an open paragraph or heading. A long one is cut into chunks, each
// parsed and sent on its own.
type paragraph struct {
	tag    string
	lead   string // HTML that goes before the text
	chunks series
	text   string // not in a chunk yet
	tried  int    // text has no place to cut before this offset
	last   string // the last line, kept apart because it may turn out to head a table
	closer string // what ends the display formula that the last line is in
}

func newParagraph(id, tag string) *paragraph {
	return &paragraph{tag: tag, chunks: series{id: id, tag: "span", loose: groupKids}}
}

func (p *paragraph) clone() leaf {
	c := *p
	return &c
}

func (p *paragraph) addLine(d *document, l line) {
	p.write(d, p.last)
	p.last = l.content()
	p.closer = formulaAfter(p.closer, p.last)
}

// inFormula reports whether l is TeX, where "- x" or "=" starts no block.
func (p *paragraph) inFormula(l line) bool {
	if p.closer == "" {
		return false
	}
	marks, _ := l.fence()
	level, _ := l.heading()
	return marks == "" && level == 0
}

func (p *paragraph) extend(d *document, piece string) {
	p.write(d, p.last+piece)
	p.last, p.closer = "", ""
	if p.tag != "p" && strings.HasSuffix(piece, "\n") {
		d.closeLeaf(false)
	}
}

func (p *paragraph) write(d *document, text string) {
	p.text += text
	for len(p.text) > chunkBytes {
		at := nextCut(p.text[:min(len(p.text), maxChunkBytes)], max(chunkBytes, p.tried))
		forced := at < 0
		if forced {
			if len(p.text) <= maxChunkBytes {
				return
			}
			if at = strings.LastIndexAny(p.text[:maxChunkBytes], spaces) + 1; at < chunkBytes {
				at = runeStart(p.text, maxChunkBytes)
			}
		}
		inner, settled := d.inline(p.text[:at], false)
		if !settled && !forced {
			p.tried = at + at/2
			continue
		}
		if isSpace(p.text[at-1]) {
			inner += p.text[at-1 : at]
		} else if isSpace(p.text[at]) {
			inner += " "
		}
		p.addChunk(inner)
		p.text, p.tried = p.text[at:], 0
	}
}

// nextCut returns the first offset from from on that lies between two words or
// two CJK clauses, or -1.
func nextCut(text string, from int) int {
	for at := from; at < len(text); at++ {
		before := text[:at]
		between := isSpace(text[at-1]) && !isSpace(text[at-2]) && text[at-2] != '\\' ||
			strings.HasSuffix(before, "。") || strings.HasSuffix(before, "，")
		if between && !isSpace(text[at]) {
			return at
		}
	}
	return -1
}

func (p *paragraph) addChunk(inner string) {
	p.chunks.add(element("span", p.chunks.nextID("s"), "", p.lead+inner))
	p.lead = ""
}

func (p *paragraph) close(d *document, open bool) {
	p.write(d, p.last)
	inner, _ := d.inline(p.text, open)
	c := d.top()
	if p.chunks.count > 0 {
		p.addChunk(inner)
		c.kids.add(dom.Box(p.tag, p.chunks.id, nil, p.chunks.nodes()...))
		return
	}
	inner = p.lead + inner
	if inner == "" && p.tag == "p" {
		return
	}
	if c.kids.count == 0 && p.tag == "p" {
		c.text = inner
	}
	c.kids.add(element(p.tag, p.chunks.id, "", inner))
}
