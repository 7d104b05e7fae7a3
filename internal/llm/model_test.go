package llm_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"respool/internal/llm"
)

func TestLoggingAnEndpointShowsNoKey(t *testing.T) {
	endpoint := llm.Endpoint{BaseURL: "http://u:secret@localhost", APIKey: "secret", Headers: map[string]string{"X-Key": "secret"}}
	var log strings.Builder
	slog.New(slog.NewJSONHandler(&log, nil)).Info("connecting", "to", endpoint)
	fmt.Fprintf(&log, "%v %+v", endpoint, &endpoint)
	if strings.Contains(log.String(), "secret") {
		t.Error(log.String())
	}
}
