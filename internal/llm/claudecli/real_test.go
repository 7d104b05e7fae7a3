//go:build heavy

package claudecli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"respool/internal/agent/external/externaltest"
	"respool/internal/llm"
	"respool/internal/llm/claudecli"
	"respool/internal/llm/llmtest"
	wt "respool/internal/llm/wiretest"
)

func options(t *testing.T, model *llmtest.Server) claudecli.Options {
	return claudecli.Options{
		Command: externaltest.Claude(t), Dir: t.TempDir(), Endpoint: llm.Endpoint{BaseURL: model.URL, APIKey: "dummy-key"},
		Environ: []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true"},
	}
}

func file(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRealClaudeStreamsAsAPlainModel(t *testing.T) {
	seen := make(chan struct{})
	model := llmtest.New(t, func(c *llmtest.Call) {
		c.Reasoning("Hmm.")
		c.Text("One, ")
		c.Wait(seen)
		c.Text("two.")
		c.Usage(11, 4)
	})
	m := claudecli.New(options(t, model))
	if models, err := m.Models(t.Context()); err != nil || models[0].ID != claudecli.DefaultModel {
		t.Fatalf("models: %v, %v", models, err)
	}
	question := "/clear and read @" + file(t, "PRIVATE")
	stream := m.Stream(t.Context(), llm.Request{Model: "claude-sonnet-4-5", System: "Count.", Messages: []llm.Message{llm.User(llm.Text(question))}})
	reply, err := llm.Collect(func(yield func(llm.Event, error) bool) {
		for event, err := range stream {
			if event.Text == "One, " {
				close(seen)
			}
			if !yield(event, err) {
				return
			}
		}
	})
	if err != nil || reply.Text() != "One, two." || reply.Reasoning() != "Hmm." || reply.Usage.Output != 4 {
		t.Fatalf("got %+v, %v", reply, err)
	}
	sent := model.Requests()[0]
	if len(sent.Tools) != 0 || sent.Model != "claude-sonnet-4-5" || !strings.Contains(sent.System, "Count.") || !strings.Contains(string(sent.Body), question) {
		t.Errorf("sent %s", sent.Body)
	}
	if strings.Contains(string(sent.Body), "PRIVATE") {
		t.Error("a path in the message made the program read the file")
	}
}

func TestRealClaudeJudgesAndReadsOnlyItsFolder(t *testing.T) {
	inside, outside := file(t, "INSIDE"), file(t, "OUTSIDE")
	model := llmtest.New(t, func(c *llmtest.Call) {
		if len(c.Tools) > 0 && !strings.Contains(string(c.Body), "tool_result") {
			c.ToolCall("Read", fmt.Sprintf(`{"file_path":%q}`, inside))
			c.ToolCall("Read", fmt.Sprintf(`{"file_path":%q}`, outside))
			return
		}
		c.Text(`{"score":1}`)
	})
	opts := options(t, model)
	opts.Guide = file(t, "Prefer tabs.")
	judge := func() llmtest.Request {
		reply, err := llm.Collect(claudecli.New(opts).Stream(t.Context(), llm.Request{Judging: true, System: "Score it.", Messages: []llm.Message{llm.User(llm.Text("The run."))}}))
		if err != nil || reply.Text() != `{"score":1}` {
			t.Fatalf("got %+v, %v", reply, err)
		}
		all := model.Requests()
		return all[len(all)-1]
	}
	if sent := judge(); len(sent.Tools) != 0 || !strings.Contains(sent.System, "Score it.") || !strings.Contains(sent.System, "Prefer tabs.") {
		t.Errorf("tools %v, system %q", sent.Tools, sent.System)
	}
	opts.ReadFolder = filepath.Dir(inside)
	sent := judge()
	if slices.Sort(sent.Tools); !slices.Equal(sent.Tools, []string{"Glob", "Grep", "Read"}) {
		t.Errorf("tools: %v", sent.Tools)
	}
	if body := string(sent.Body); !strings.Contains(body, "INSIDE") || strings.Contains(body, "OUTSIDE") {
		t.Errorf("it should have read the one file only: %q", sent.ToolResults())
	}
}

func TestRealClaudeReportsSignInAndProviderFailures(t *testing.T) {
	model := llmtest.New(t, func(c *llmtest.Call) { c.Fail(529, "busy") })
	opts := options(t, model)
	hello := llm.Request{Messages: []llm.Message{llm.User(llm.Text("Hello"))}}
	if _, err := llm.Collect(claudecli.New(opts).Stream(t.Context(), hello)); llm.ClassOf(err) != llm.ClassRetryable || len(model.Requests()) != 1 {
		t.Errorf("after %d requests: %v", len(model.Requests()), err)
	}
	opts.Endpoint.APIKey = ""
	_, listErr := claudecli.New(opts).Models(t.Context())
	_, askErr := llm.Collect(claudecli.New(opts).Stream(t.Context(), hello))
	for _, err := range []error{listErr, askErr} {
		if llm.ClassOf(err) != llm.ClassAuth || !strings.Contains(err.Error(), "not signed in") {
			t.Errorf("without a key: %v", err)
		}
	}
}

func TestRealClaudeSignsForBedrockWithTheProfile(t *testing.T) {
	bedrock := wt.Serve(t, wt.JSON(403, `{"message":"no"}`))
	opts := options(t, llmtest.New(t, nil))
	opts.Endpoint = llm.Endpoint{BaseURL: bedrock.URL, Profile: "evals", Region: "eu-west-1"}
	opts.Environ = append(opts.Environ, "AWS_SHARED_CREDENTIALS_FILE="+file(t, "[evals]\naws_access_key_id=DUMMYPROFILEKEY\naws_secret_access_key=dummy\n"))
	chain := llm.Chain{Targets: []llm.Target{{Model: claudecli.New(opts)}}, FirstByte: time.Minute}
	_, err := llm.Collect(chain.Stream(t.Context(), llm.Request{Judging: true, Model: "eu.anthropic.claude-sonnet-4-5", Messages: []llm.Message{llm.User(llm.Text("The run."))}}))
	if llm.ClassOf(err) != llm.ClassAuth {
		t.Errorf("got %v", err)
	}
	if signed := bedrock.Last().Header.Get("Authorization"); !strings.Contains(signed, "DUMMYPROFILEKEY") || !strings.Contains(signed, "/eu-west-1/bedrock/") {
		t.Errorf("signed as %q", signed)
	}
}
