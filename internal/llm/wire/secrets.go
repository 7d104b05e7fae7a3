package wire

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"respool/internal/llm"
)

const (
	maxMessage = 600
	// Hiding anything shorter would mangle ordinary words.
	minKey         = 4
	minHeaderValue = 8
)

// Secrets are the strings that no error may hold.
type Secrets []string

// SecretsOf finds an endpoint's key, header values, and what its URL carries.
func SecretsOf(endpoint llm.Endpoint) Secrets {
	secrets := Secrets{}.With(endpoint.APIKey)
	var maybe []string
	for _, value := range endpoint.Headers {
		maybe = append(maybe, strings.Fields(value)...)
	}
	if base := ParseBase(endpoint.BaseURL); base != nil {
		password, _ := base.User.Password()
		secrets = secrets.With(password)
		for name, values := range base.Query() {
			if name != "api-version" {
				maybe = append(maybe, values...)
			}
		}
	}
	return secrets.With(slices.DeleteFunc(maybe, func(s string) bool { return len(s) < minHeaderValue })...)
}

// With returns the secrets and some more.
func (s Secrets) With(more ...string) Secrets {
	s = slices.Clone(s)
	for _, secret := range more {
		if secret = strings.TrimSpace(secret); len(secret) >= minKey {
			s = append(s, secret, url.QueryEscape(secret))
		}
	}
	// Longest first, since one can be a part of another.
	slices.SortFunc(s, func(a, b string) int { return len(b) - len(a) })
	return s
}

// Clean makes err fit to leave an adapter: the context's error when that is
// done, and otherwise an *llm.Error of one short line without secrets.
func (s Secrets) Clean(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	clean := llm.Error{Class: llm.ClassInvalid, Message: err.Error()}
	if e, ok := errors.AsType[*llm.Error](err); ok {
		clean = *e
	}
	for _, secret := range s {
		clean.Message = strings.ReplaceAll(clean.Message, secret, "[hidden]")
	}
	words := strings.FieldsFunc(clean.Message, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxMessage {
		line = append(line[:maxMessage], '…')
	}
	clean.Message = string(line)
	return &clean
}
