package openai_test

import (
	"net/http"
	"strings"
	"testing"

	"respool/internal/llm"
	"respool/internal/llm/openai"
	wt "respool/internal/llm/wiretest"
)

// apiAt serves chat and models under a path, and gives other paths to elsewhere.
func apiAt(base string, elsewhere http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case base + "/chat/completions":
			fine()(w, r)
		case base + "/models":
			wt.JSON(http.StatusOK, `{"data":[{"id":"m"}]}`)(w, r)
		default:
			elsewhere(w, r)
		}
	}
}

func TestBaseURLWithOrWithoutV1(t *testing.T) {
	page := wt.Reply(http.StatusOK, "<!doctype html><title>App</title>")
	lmStudio := wt.JSON(http.StatusOK, `{"error":"Unexpected endpoint or method. Returning 200 anyway"}`)
	for _, tc := range []struct {
		typed, real string
		elsewhere   http.HandlerFunc
	}{
		{"", "/v1", http.NotFound}, {"/", "/v1", page}, {"", "/v1", lmStudio},
		{"/v1/", "/v1", http.NotFound}, {"/v1/v1", "/v1", http.NotFound}, {"/v1", "", http.NotFound},
		{"/v1/chat/completions", "/v1", http.NotFound}, {"/api/models", "/api/v1", http.NotFound},
		{"/v1beta/openai/", "/v1beta/openai", http.NotFound},
	} {
		server := wt.Serve(t, apiAt(tc.real, tc.elsewhere))
		chatFirst := openai.New(llm.Endpoint{BaseURL: server.URL + tc.typed})
		wt.Answer(t, chatFirst, wt.Ask())
		wt.Equal(t, chatFirst.BaseURL(), server.URL+tc.real)

		listFirst := openai.New(llm.Endpoint{BaseURL: " " + strings.TrimPrefix(server.URL, "http://") + tc.typed})
		if _, err := listFirst.Models(t.Context()); err != nil {
			t.Fatalf("%q: %v", tc.typed, err)
		}
		before := len(server.Requests())
		wt.Answer(t, listFirst, wt.Ask())
		wt.Equal(t, len(server.Requests()), before+1)
		wt.Equal(t, listFirst.BaseURL(), server.URL+tc.real)
	}
}

func TestChatFindsItsPathWhenOnlyTheListWorksAsTyped(t *testing.T) {
	server := wt.Serve(t, apiAt("/v1", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/models" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte(`{"data":[]}`))
	}))
	model := openai.New(llm.Endpoint{BaseURL: server.URL})
	if _, err := model.Models(t.Context()); err != nil {
		t.Fatal(err)
	}
	wt.Answer(t, model, wt.Ask())
	wt.Equal(t, model.BaseURL(), server.URL+"/v1")
}

func TestAnUnknownModelIsNotBlamedOnTheBaseURL(t *testing.T) {
	model, server := serve(t, wt.JSON(http.StatusNotFound, `{"error":{"message":"model 'm' not found"}}`))
	_, err := wt.Failure(t, model, wt.Ask(), llm.ClassInvalid, "")
	wt.Equal(t, err.Message, "The provider refused the request (HTTP 404): model 'm' not found")
	wt.Equal(t, len(server.Requests()), 1)
}

func TestAWrongBaseURLIsNamedAsTheCause(t *testing.T) {
	model, _ := serve(t, http.NotFound)
	wt.Failure(t, model, wt.Ask(), llm.ClassInvalid, "No model API was found at this base URL")
	for _, malformed := range []string{"ftp://localhost", "http://", "http://local host"} {
		wt.Failure(t, openai.New(llm.Endpoint{BaseURL: malformed}), wt.Ask(), llm.ClassInvalid, "base URL must be")
	}
}

func TestAzureDeployment(t *testing.T) {
	server := wt.Serve(t, fine(), wt.JSON(http.StatusOK, `{"data":[{"id":"not-deployed"}]}`))
	const chat = "/openai/deployments/harbour/chat/completions?api-version=2024-10-21"
	model := openai.New(llm.Endpoint{BaseURL: server.URL + chat, APIKey: "dummy-key"})
	wt.Answer(t, model, wt.Ask())
	sent := server.Last()
	wt.Equal(t, []string{sent.Target, sent.Header.Get("Api-Key"), sent.Header.Get("Authorization")}, []string{chat, "dummy-key", ""})

	models, err := model.Models(t.Context())
	wt.Equal(t, err, nil)
	wt.Equal(t, models, []llm.ModelInfo{{ID: "harbour"}})
	wt.Equal(t, server.Last().Target, "/openai/models?api-version=2024-10-21")
}

func TestARedirectOnTheSameHostIsFollowed(t *testing.T) {
	model, server := serve(t, wt.Reply(http.StatusPermanentRedirect, "", "Location", "/moved"), fine())
	wt.Answer(t, model, wt.Ask())
	wt.Equal(t, server.Last().Target, "/moved")
}

func TestModelListsGiveWhatTheyKnow(t *testing.T) {
	const entries = `[
		{"id":"a-router","context_length":200000,"pricing":{"prompt":"0.000003","completion":"0.000015"},"architecture":{"input_modalities":["text","image","file"]}},
		{"id":"b-free","pricing":{"prompt":"0","completion":"-1"},"architecture":{"input_modalities":["text"]}},
		{"id":"d-mistral","max_context_length":32768,"capabilities":{"vision":false}},
		{"id":"c-groq","context_window":8192},
		{"id":"e-vllm","max_model_len":4096},
		{"id":"f-llama","meta":{"n_ctx":2048,"n_ctx_train":131072},"capabilities":["completion"]},
		{"id":"g-plain"},{"id":"g-plain"}]`
	for _, body := range []string{entries, `{"data":` + entries + `}`} {
		model, _ := serve(t, wt.JSON(http.StatusOK, body))
		models, err := model.Models(t.Context())
		wt.Equal(t, err, nil)
		wt.Equal(t, models, []llm.ModelInfo{
			{ID: "a-router", ContextTokens: 200000, Images: llm.Supported, PDF: llm.Supported, InputPrice: new(3.0), OutputPrice: new(15.0)},
			{ID: "b-free", Images: llm.Unsupported, InputPrice: new(0.0)},
			{ID: "c-groq", ContextTokens: 8192},
			{ID: "d-mistral", ContextTokens: 32768, Images: llm.Unsupported},
			{ID: "e-vllm", ContextTokens: 4096},
			{ID: "f-llama", ContextTokens: 2048},
			{ID: "g-plain"},
		})
	}
}

func TestAServerWithoutModelsPassesAndAnotherServiceFails(t *testing.T) {
	model, _ := serve(t, wt.JSON(http.StatusOK, `{"object":"list","data":null}`), wt.JSON(http.StatusOK, `{"status":"up"}`))
	_, err := model.Models(t.Context())
	wt.Equal(t, err, nil)
	_, err = model.Models(t.Context())
	wt.Equal(t, llm.ClassOf(err), llm.ClassInvalid)
}
