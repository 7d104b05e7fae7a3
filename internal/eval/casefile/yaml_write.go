package casefile

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"respool/internal/eval"
)

// writeYAML lays out the JSON form, so that numbers keep their digits and keys their order.
func writeYAML(cases []eval.Spec) ([]byte, error) {
	data, err := encode(cases, "")
	return []byte(strings.TrimLeft(yamlValue(data, ""), " \n")), err
}

// yamlValue is what follows a key's colon: the rest of its line, and any lines below at indent.
func yamlValue(value json.RawMessage, indent string) string {
	var out strings.Builder
	pairs, _ := members(value)
	for _, m := range pairs {
		out.WriteString(indent + yamlString(m.key) + ":" + yamlValue(m.value, indent+"  "))
	}
	list, _ := elements(value)
	for _, item := range list {
		out.WriteString(indent + "- " + strings.TrimLeft(yamlValue(item, indent+"  "), " \n"))
	}
	switch {
	case out.Len() > 0:
		return "\n" + out.String()
	case value[0] != '"':
		return " " + strings.TrimSpace(string(value)) + "\n"
	}
	text := anyText(value)
	body, ends := strings.CutSuffix(text, "\n")
	if !strings.Contains(body, "\n") || strings.TrimSpace(body) != body || strings.Contains(body, " \n") ||
		strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		return " " + yamlString(text) + "\n"
	}
	if out.WriteString(" |"); !ends {
		out.WriteString("-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		out.WriteString("\n" + strings.TrimRight(indent+line, " "))
	}
	return out.String() + "\n"
}

var (
	plainText = regexp.MustCompile(`^\pL([\pL\pN _.,;!?()/'’$%+=-]*[\pL\pN.!?)])?$`)
	keyword   = regexp.MustCompile(`^(?i:true|false|null|yes|no|on|off|y|n)$`)
)

func yamlString(text string) string {
	if plainText.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text) // Go's escapes are all YAML's too
}
