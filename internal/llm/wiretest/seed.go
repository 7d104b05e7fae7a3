package wiretest

import (
	"flag"
	"testing"
)

// RunSeeded is a TestMain that makes property tests draw the same cases on
// every run. Pass -rapid.seed to draw others.
func RunSeeded(m *testing.M) {
	if err := flag.Set("rapid.seed", "7"); err != nil {
		panic(err)
	}
	m.Run()
}
