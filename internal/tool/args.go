package tool

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Object returns args, or an empty object where a model sent nothing or null.
func Object(args json.RawMessage) json.RawMessage {
	if trimmed := bytes.TrimSpace(args); len(trimmed) == 0 || string(trimmed) == "null" {
		return json.RawMessage("{}")
	}
	return args
}

// Decode reads a call's arguments. With an error it still returns the fields
// that could be read, which is all that a Label needs.
func Decode[T any](args json.RawMessage) (T, error) {
	var value T
	if err := json.Unmarshal(Object(args), &value); err != nil {
		return value, fmt.Errorf("reading the arguments: %w", err)
	}
	return value, nil
}
