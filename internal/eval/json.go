package eval

import (
	"bytes"
	"encoding/json"
	"math/big"
	"slices"
	"strings"
)

// SameJSON reports whether two JSON texts hold the same value, whatever their spacing, key order and way of writing numbers.
func SameJSON(a, b json.RawMessage) bool {
	x, errX := decodeJSON(a)
	y, errY := decodeJSON(b)
	return errX == nil && errY == nil && sameValue(x, y)
}

func decodeJSON(data []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return value, decoder.Decode(&value)
}

func sameValue(a, b any) bool {
	switch x := a.(type) {
	case map[string]any:
		y, ok := b.(map[string]any)
		for key, value := range x {
			if other, has := y[key]; !has || !sameValue(value, other) {
				return false
			}
		}
		return ok && len(x) == len(y)
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, sameValue)
	case json.Number:
		y, ok := b.(json.Number)
		return ok && (x == y || sameNumber(x, y))
	}
	return a == b
}

// sameNumber keeps more digits than a float64, which would confuse two long ids.
func sameNumber(a, b json.Number) bool {
	x, _, errX := big.ParseFloat(string(a), 10, 256, big.ToNearestEven)
	y, _, errY := big.ParseFloat(string(b), 10, 256, big.ToNearestEven)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}

// JSONIn returns the JSON that a model's text consists of, or else that of each of its code fences.
func JSONIn(text string) []json.RawMessage {
	if whole := []byte(strings.TrimSpace(text)); json.Valid(whole) {
		return []json.RawMessage{whole}
	}
	var found []json.RawMessage
	for {
		_, rest, ok := strings.Cut(text, "```")
		if !ok {
			return found
		}
		// The decoder finds the value's end, so a fence inside one of its strings does no harm.
		text = strings.TrimLeft(rest, "`jsonJSON")
		var value json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&value) != nil {
			continue
		}
		if after, closed := strings.CutPrefix(strings.TrimSpace(text[decoder.InputOffset():]), "```"); closed {
			found, text = append(found, value), after
		}
	}
}
