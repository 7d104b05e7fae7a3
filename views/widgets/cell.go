package widgets

import (
	"encoding/json"
	"reflect"
	"regexp"
)

// cell is a JSON string, number, boolean or null, as text. A number keeps its digits as they were written.
type cell string

func (c *cell) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(c))
	case '[':
		return &json.UnmarshalTypeError{Value: "array", Type: reflect.TypeFor[cell]()}
	case '{':
		return &json.UnmarshalTypeError{Value: "object", Type: reflect.TypeFor[cell]()}
	case 'n':
		*c = ""
	default:
		*c = cell(data)
	}
	return nil
}

var numberPattern = regexp.MustCompile(`^[-+−]?[$€£¥]?-?(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)? ?%?$`)

// numeric reports whether the cell is a number, an amount or a percentage, and nothing more.
func (c cell) numeric() bool { return numberPattern.MatchString(string(c)) }
