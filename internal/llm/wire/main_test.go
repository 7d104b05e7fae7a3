package wire_test

import (
	"testing"

	wt "respool/internal/llm/wiretest"
)

func TestMain(m *testing.M) { wt.RunSeeded(m) }
