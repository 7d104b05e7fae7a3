package wire_test

import (
	"strings"
	"testing"

	"respool/internal/llm"
	"respool/internal/llm/wire"
	wt "respool/internal/llm/wiretest"
)

type pair struct {
	A int    `json:"a"`
	B string `json:"b"`
}

func TestAFieldOfAnUnexpectedTypeCostsOnlyItself(t *testing.T) {
	var got pair
	wt.Equal(t, wire.Decode([]byte(`{"a":"one","b":"kept"}`), &got), nil)
	wt.Equal(t, got, pair{B: "kept"})
}

func TestEndlessNestingIsAnErrorAndNoCrash(t *testing.T) {
	err := wire.Decode([]byte(`{"c":`+strings.Repeat("[", 20<<20)), &pair{})
	wt.Equal(t, llm.ClassOf(err), llm.ClassCutOff)
}
