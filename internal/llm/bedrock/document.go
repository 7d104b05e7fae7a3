package bedrock

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	smithydocument "github.com/aws/smithy-go/document"
)

// documentOf gives the SDK a value's JSON. The SDK takes free-form JSON only as
// untyped maps and slices.
func documentOf[T any](value T) (document.Interface, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	return document.NewLazyDocument(keepNumbers(tree)), nil
}

// keepNumbers stops the SDK from writing numbers as strings. Going through
// float64 instead would round large integers.
func keepNumbers(tree any) any {
	switch node := tree.(type) {
	case json.Number:
		return smithydocument.Number(node)
	case map[string]any:
		for key, child := range node {
			node[key] = keepNumbers(child)
		}
	case []any:
		for i, child := range node {
			node[i] = keepNumbers(child)
		}
	}
	return tree
}
