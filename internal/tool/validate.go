package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	schemaURL   = "respool:///schema.json"
	maxProblems = 10
)

// Validate checks a call's arguments against the tool's schema, and says what
// is wrong in words that a model can act on. No arguments count as an empty
// object. A schema that does not compile lets any object through: that is the
// fault of the tool, and no change to the call could mend it.
func Validate(spec Spec, args json.RawMessage) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(Object(args)))
	if err != nil {
		return fmt.Errorf("the arguments of %s are not valid JSON (%w); send one JSON object", spec.Name, err)
	}
	if _, ok := value.(map[string]any); !ok {
		return fmt.Errorf("the arguments of %s must be one JSON object", spec.Name)
	}
	schema, err := compile(spec.Schema)
	if err != nil {
		return nil
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(value))
	if !ok {
		return nil
	}
	found := problems(invalid)
	slices.Sort(found)
	found = slices.Compact(found)
	if more := len(found) - maxProblems; more > 0 {
		found = append(found[:maxProblems], fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("the arguments of %s do not fit its schema:\n- %s", spec.Name, strings.Join(found, "\n- "))
}

func compile(source json.RawMessage) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	// Schemas come from MCP servers too. With no scheme registered, a $ref can
	// reach neither a file nor the network.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// problems lists the leaves of the error tree; the branches only group them.
func problems(err *jsonschema.ValidationError) []string {
	if len(err.Causes) == 0 {
		return []string{strings.TrimPrefix(err.Error(), "at '': ")}
	}
	var found []string
	for _, cause := range err.Causes {
		found = append(found, problems(cause)...)
	}
	return found
}
