package api

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/model"
)

// explain words a failure to reach the model that a definition calls name, with the next step.
func (b *backend) explain(err error, name string) error {
	fault, next := model.Unavailable, "check model.url, and that the server is running"
	var status *statusError
	tooLarge := false
	if errors.As(err, &status) {
		fault = model.BadRequest
		switch {
		case status.unpaid():
			fault, next = model.Unavailable, "check the account's credit and its spending limits"
		case status.status == http.StatusUnauthorized, status.invalid() && status.mentions("api key"):
			fault, next = model.Unavailable, "check "+b.KeyName
		case status.status == http.StatusForbidden:
			next = "check that " + b.KeyName + " may use this model"
		case status.status == http.StatusNotFound:
			next = fmt.Sprintf("check model.url, and say under model.names which model %s is", name)
		case status.retryable():
			next = "try again later"
		case status.status == http.StatusRequestEntityTooLarge,
			status.mentions("context size", "context length", "context_length", "context window", "prompt is too long"):
			next, tooLarge = "give the model a larger context, or split the input", true
		case status.status >= http.StatusBadRequest:
			next = "the same request would fail again"
		}
	}
	message := fmt.Sprintf("the model call failed: %s; %s", b.excerpt(err.Error()), next)
	return &model.Error{Fault: fault, Message: message, TooLarge: tooLarge}
}

// A shorter key, such as the "ollama" or "none" that local servers are given, is an ordinary word.
const shortestKey = 16

// secrets returns the filter of the credentials in the address and the extra headers.
func (b *backend) secrets() redact.Filter {
	found := redact.InVariable("", "url", b.URL)
	for name := range b.Header {
		found = append(found, redact.InVariable("", name, b.Header.Get(name))...)
	}
	return redact.NewFilter(found...)
}

// excerpt shortens what a server said, which may echo the key, or a part of it between stars.
func (b *backend) excerpt(said string) string {
	const limit, part = 500, 4
	said = b.secrets().Text(said)
	words := strings.Fields(said)
	for i, word := range words {
		ending := b.Key[max(0, len(b.Key)-part):]
		starred := strings.Contains(word, "**") && strings.HasSuffix(strings.Trim(word, `"'.,:;()`), ending)
		if b.Key != "" && (starred || strings.Contains(word, b.Key)) {
			words[i] = "$" + b.KeyName
		}
	}
	return text.Shorten(strings.Join(words, " "), limit)
}

func malformed(body []byte) error {
	const message = "the server's reply is not in the format of this back end; " +
		"check model.url and model.backend. It began: %.2000s"
	return &model.Error{Fault: model.BadRequest, Message: fmt.Sprintf(message, body)}
}

// An empty reply says more of the server than of the input.
var errEmpty = &model.Error{Fault: model.Transient, Message: "the model's answer is empty; try again later"}

var errEcho = &model.Error{
	Fault:   model.BadRequest,
	Message: "the server's answer repeats the key, so it is no model's; check model.url",
}

var errCutOff = &model.Error{
	Fault:    model.BadAnswer,
	Message:  "the answer was cut off at the output limit; be briefer, or raise model.maxTokens in the config",
	TooLarge: true,
}

func refused(reason string) error {
	message := strings.TrimSuffix("the model refused the request: "+reason, ": ")
	return &model.Error{Fault: model.BadRequest, Message: message}
}
