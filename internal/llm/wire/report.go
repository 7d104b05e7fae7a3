package wire

import (
	"bytes"
	"encoding/json"
	"html"
	"slices"
	"strconv"
	"strings"
)

// report gathers what an error body says, wherever its provider has put it.
type report struct {
	texts  []string
	codes  string
	param  string
	status int
}

// errorNode is any object within an error body.
type errorNode struct {
	Error    json.RawMessage   `json:"error"`
	Message  json.RawMessage   `json:"message"`
	Detail   json.RawMessage   `json:"detail"`
	Msg      string            `json:"msg"`
	Loc      []json.RawMessage `json:"loc"`
	Param    string            `json:"param"`
	Type     json.RawMessage   `json:"type"`
	Code     json.RawMessage   `json:"code"`
	Status   json.RawMessage   `json:"status"`
	HTTP     json.RawMessage   `json:"status_code"`
	Metadata struct {
		Raw json.RawMessage `json:"raw"`
	} `json:"metadata"`
}

func (r *report) read(body []byte) {
	body = bytes.TrimSpace(body)
	if json.Valid(body) {
		r.walk(body, 0)
	}
	if len(r.texts) == 0 && r.codes == "" {
		r.add(extract(string(body)))
	}
}

func (r *report) walk(value []byte, depth int) {
	const maxDepth = 8
	if len(value) == 0 || depth > maxDepth {
		return
	}
	switch value[0] {
	case '"':
		// Gateways pass on the upstream body as a string.
		if text := scalar(value); strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
			r.walk([]byte(text), depth+1)
		} else {
			r.add(text)
		}
	case '[':
		var items []json.RawMessage
		_ = Decode(value, &items) // known to be valid
		for _, item := range items {
			r.walk(item, depth+1)
		}
	case '{':
		var node errorNode
		_ = Decode(value, &node) // known to be valid
		r.note(node)
		for _, child := range []json.RawMessage{node.Error, node.Message, node.Detail, node.Metadata.Raw} {
			r.walk(child, depth+1)
		}
	}
}

func (r *report) note(node errorNode) {
	for _, value := range []json.RawMessage{node.HTTP, node.Code, node.Status, node.Type} {
		code := scalar(value)
		status, err := strconv.Atoi(code)
		switch {
		case err == nil && r.status == 0 && status >= 400 && status < 600:
			r.status = status
		case err != nil && code != "" && code != "error":
			r.codes += " " + code
		}
	}
	if node.Param != "" {
		r.param = node.Param
	}
	if node.Msg != "" {
		var path []string
		for _, step := range node.Loc {
			path = append(path, scalar(step))
		}
		r.add(strings.TrimPrefix(strings.Join(path, ".")+": "+node.Msg, ": "))
	}
}

func (r *report) add(text string) {
	if text = strings.TrimSpace(text); text != "" && !slices.Contains(r.texts, text) {
		r.texts = append(r.texts, text)
	}
}

func (r *report) message() string {
	message := strings.Join(r.texts, "; ")
	if !strings.Contains(message, r.param) {
		message += " (" + r.param + ")"
	}
	return message
}

// scalar returns a JSON string or number as text, and anything else as "".
func scalar(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var number json.Number
	if json.Unmarshal(value, &number) == nil {
		return number.String()
	}
	return ""
}

// extract returns a body of unknown shape, or only the title of a web page.
func extract(body string) string {
	if !strings.HasPrefix(body, "<") {
		return body
	}
	_, rest, _ := strings.Cut(body, "<title>")
	title, _, _ := strings.Cut(rest, "<")
	return html.UnescapeString(title)
}
