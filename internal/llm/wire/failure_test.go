package wire_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"respool/internal/llm"
	"respool/internal/llm/wire"
	wt "respool/internal/llm/wiretest"
)

func TestErrorBodiesOfEveryShape(t *testing.T) {
	for body, want := range map[string]string{
		`{"error":{"message":"bad seed","param":"seed"}}`:                                  ": bad seed",
		`{"error":{"message":"not allowed","param":"seed"}}`:                               ": not allowed (seed)",
		`[{"error":{"code":400,"message":"bad seed"}}]`:                                    ": bad seed",
		`{"message":{"detail":[{"loc":["body","seed",0],"msg":"too big"}]}}`:               ": body.seed.0: too big",
		`{"error":{"message":"Upstream","metadata":{"raw":"bad seed"}}}`:                   ": Upstream; bad seed",
		`{"error":{"message":"Upstream","metadata":{"raw":"{\"message\":\"bad seed\"}"}}}`: ": Upstream; bad seed",
		`{"error":"bad seed"}`:           ": bad seed",
		`{"detail":"bad seed"}`:          ": bad seed",
		`{"Message":"bad seed"}`:         ": bad seed",
		`{"error":{"type":"odd_error"}}`: ": odd_error",
		`{"what":1}`:                     `: {"what":1}`,
		`bad seed`:                       ": bad seed",
		`<html><title>Bad &amp; wrong</title><script>x</script>`: ": Bad & wrong",
		``: ".",
	} {
		wt.Equal(t, wire.Failure(http.StatusBadRequest, []byte(body)).Message, "The provider refused the request (HTTP 400)"+want)
	}
}

func TestErrorClasses(t *testing.T) {
	for _, tc := range []struct {
		status int
		body   string
		want   llm.Class
	}{
		{401, ``, llm.ClassAuth},
		{402, ``, llm.ClassAuth},
		{403, ``, llm.ClassAuth},
		{400, `[{"error":{"message":"API key not valid."}}]`, llm.ClassAuth},
		{429, `{"error":{"code":"insufficient_quota","message":"Check your plan."}}`, llm.ClassAuth},
		{429, `{"message":"Too many tokens for this context window of time"}`, llm.ClassRetryable},
		{408, ``, llm.ClassRetryable},
		{503, ``, llm.ClassRetryable},
		{529, ``, llm.ClassRetryable},
		{0, `{"type":"error","error":{"type":"overloaded_error"}}`, llm.ClassRetryable},
		{0, `{"type":"error","error":{"type":"invalid_request_error"}}`, llm.ClassInvalid},
		{400, `{"error":{"code":"context_length_exceeded","message":"Shorten it."}}`, llm.ClassOverflow},
		{400, `{"error":{"message":"prompt is too long: 9 tokens > 8 maximum"}}`, llm.ClassOverflow},
		{500, `{"error":{"message":"the request exceeds the available context size"}}`, llm.ClassOverflow},
		{413, ``, llm.ClassOverflow},
		{404, ``, llm.ClassInvalid},
		{501, ``, llm.ClassInvalid},
	} {
		if got := wire.Failure(tc.status, []byte(tc.body)).Class; got != tc.want {
			t.Errorf("%d %s: got %s, want %s", tc.status, tc.body, got, tc.want)
		}
	}
}

func TestRetryAfterForms(t *testing.T) {
	now := time.Date(2031, 3, 4, 10, 0, 0, 0, time.UTC)
	for _, tc := range []struct {
		name, value string
		want        time.Duration
	}{
		{"Retry-After", "12", 12 * time.Second},
		{"Retry-After", "0.5", 500 * time.Millisecond},
		{"Retry-After", "Tue, 04 Mar 2031 10:01:30 GMT", 90 * time.Second},
		{"Retry-After", "Tue, 04 Mar 2031 09:00:00 GMT", 0},
		{"Retry-After", "-3", 0},
		{"Retry-After", "NaN", 0},
		{"Retry-After", "soon", 0},
		{"Retry-After", "1e300", 365 * 24 * time.Hour},
		{"Retry-After-Ms", "125", 125 * time.Millisecond},
		{"Other", "5", 0},
	} {
		if got := wire.RetryAfter(http.Header{tc.name: {tc.value}}, now); got != tc.want {
			t.Errorf("%s: %s: got %v, want %v", tc.name, tc.value, got, tc.want)
		}
	}
}

func TestMessagesAreOneShortLineWithoutSecrets(t *testing.T) {
	secrets := wire.SecretsOf(llm.Endpoint{
		BaseURL: "http://me:pass-word@localhost/v1?key=query-secret&api-version=2024-10-21",
		APIKey:  " a+key/1\n",
		Headers: map[string]string{"Authorization": "Bearer header-secret", "X-Title": "App"},
	})
	clean := func(message string) string { return secrets.Clean(t.Context(), errors.New(message)).Error() }
	wt.Equal(t, clean("App 2024-10-21\n\x1b a+key/1 a%2Bkey%2F1 pass-word query-secret header-secret"),
		"App 2024-10-21 [hidden] [hidden] [hidden] [hidden] [hidden]")
	wt.Equal(t, clean(strings.Repeat("é", 596)+"header-secret and more"), strings.Repeat("é", 596)+"[hid…")
}
