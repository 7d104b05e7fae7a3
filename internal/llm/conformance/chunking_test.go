package conformance_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"respool/internal/llm"
	wt "respool/internal/llm/wiretest"
)

// pieces is a transport that answers with each string as one read, which a
// socket would be free to merge.
type pieces []string

func (p *pieces) RoundTrip(r *http.Request) (*http.Response, error) {
	var readers []io.Reader
	for _, piece := range *p {
		readers = append(readers, strings.NewReader(piece))
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Request: r, Body: io.NopCloser(io.MultiReader(readers...))}, nil
}

// chop joins units into chunks of drawn sizes.
func chop(t *rapid.T, units []string, most int) []string {
	chunks := []string{}
	for len(units) > 0 {
		n := rapid.IntRange(1, min(most, len(units))).Draw(t, "size")
		chunks, units = append(chunks, strings.Join(units[:n], "")), units[n:]
	}
	return chunks
}

func bytesOf(text string) []string {
	units := make([]string, len(text))
	for i := range len(text) {
		units[i] = text[i : i+1]
	}
	return units
}

func TestAnyChunkingGivesTheSameMessage(t *testing.T) {
	var transport pieces
	network := http.DefaultTransport
	http.DefaultTransport = &transport
	t.Cleanup(func() { http.DefaultTransport = network })

	prose := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"word", " ", "\n", "é", "潮", "🌊", `"`, `\`, "<", "`", "```", "<think>", "</think>", "data: ", "[DONE]", "{}",
	}), 0, 8), func(words []string) string { return strings.Join(words, "") })

	forEach(t, func(t *testing.T, d dialect) {
		model := d.at("http://127.0.0.1")
		rapid.Check(t, func(rt *rapid.T) {
			letters := func(text string) []string { return chop(rt, strings.Split(text, ""), 5) }
			text := prose.Draw(rt, "text") + "."
			plain, chopped := script{text: []string{text}}, script{text: letters(text)}
			if reasoning := prose.Draw(rt, "reasoning"); rapid.Bool().Draw(rt, "reasons") {
				plain.reasoning, chopped.reasoning = []string{reasoning}, letters(reasoning)
			}
			for _, value := range rapid.SliceOfN(prose, 0, 2).Draw(rt, "calls") {
				args := `{"a":{"b":` + wt.Quote(value) + `}}`
				plain.calls, chopped.calls = append(plain.calls, []string{args}), append(chopped.calls, letters(args))
			}

			transport = pieces{d.bytes(plain)}
			want, wantErr := llm.Collect(model.Stream(t.Context(), wt.Ask()))
			transport = chop(rt, bytesOf(d.bytes(chopped)), 150)
			got, err := llm.Collect(model.Stream(t.Context(), wt.Ask()))
			if diff := cmp.Diff(want, got); diff != "" || llm.ClassOf(err) != llm.ClassOf(wantErr) {
				rt.Fatalf("%v, %v\n%s", wantErr, err, diff)
			}
			if !strings.HasSuffix(got.Reasoning()+got.Text(), ".") || len(got.Calls()) != len(plain.calls) {
				rt.Fatalf("lost a part of the reply: %+v, %v", got, err)
			}
		})
	})
}
