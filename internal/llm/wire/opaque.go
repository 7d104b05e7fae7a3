package wire

import (
	"encoding/json"

	"respool/internal/llm"
)

// Seal stores an adapter's value with a block. The value is made of strings and
// of JSON that was decoded before, so it always encodes.
func Seal[T any](origin string, value T) llm.Opaque {
	data, err := json.Marshal(value)
	if err != nil {
		return llm.Opaque{}
	}
	return llm.Opaque{Origin: origin, Data: data}
}

// Unseal returns what Seal stored, or the zero value when there is none or it
// was damaged, which costs only the provider's memory of its reasoning.
func Unseal[T any](opaque llm.Opaque) T {
	var value, zero T
	if json.Unmarshal(opaque.Data, &value) != nil {
		return zero
	}
	return value
}
