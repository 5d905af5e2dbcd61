package recording

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
)

const format = 1

// exchange is one file. It has no time in it, so the same exchange always gives the same bytes.
type exchange struct {
	Format   int      `json:"format"`
	Request  question `json:"request"`
	Occasion string   `json:"occasion,omitempty"`
	// Reply is nil while an exported request waits for one.
	Reply *reply `json:"reply,omitempty"`
}

// question is all that decides an answer, and nothing from the config. Texts are lists of lines, which diff well.
type question struct {
	Model string `json:"model"`
	registry.Sampling
	System []string       `json:"system"`
	Prompt []string       `json:"prompt"`
	Schema *schema.Schema `json:"schema"`
	// Images has a digest of each.
	Images []string `json:"images,omitempty"`
}

// reply has an answer, or why the model gave none.
type reply struct {
	Model  string   `json:"model,omitempty"`
	Answer []string `json:"answer,omitempty"`
	// Bytes is an answer that is not UTF-8. As text it would be mended, and might then pass.
	Bytes []byte `json:"bytes,omitempty"`
	// Unusable is worth another attempt, and Declined is not.
	Unusable string `json:"unusable,omitempty"`
	Declined string `json:"declined,omitempty"`
	// TooLarge says of either that a smaller request may do.
	TooLarge bool     `json:"tooLarge,omitempty"`
	Tokens   int      `json:"tokens,omitempty"`
	CostUSD  *float64 `json:"costUsd,omitempty"`
}

func split(text string) []string { return strings.Split(strings.ToValidUTF8(text, "\uFFFD"), "\n") }

func join(lines []string) string { return strings.Join(lines, "\n") }

func newExchange(r model.Request, occasion string) exchange {
	q := question{Model: r.Model, Sampling: r.Sampling, System: split(r.System), Prompt: split(r.Prompt), Schema: r.Schema}
	for _, image := range r.Images {
		q.Images = append(q.Images, fmt.Sprintf("%.12x", sha256.Sum256(image)))
	}
	return exchange{Format: format, Request: q, Occasion: occasion}
}

func (q question) request() model.Request {
	return model.Request{
		Model: q.Model, Sampling: q.Sampling, System: join(q.System), Prompt: join(q.Prompt), Schema: q.Schema,
	}
}

// id names the file, and the request in a batch.
func (e exchange) id() string {
	e.Reply = nil
	data, _ := json.Marshal(e) // a schema that cannot be read gives an id that no file has
	return fmt.Sprintf("%.12x", sha256.Sum256(data))
}

func newReply(given model.Reply, failure *model.Error) *reply {
	r := &reply{Model: given.Model, Tokens: given.Tokens, CostUSD: given.CostUSD}
	if !utf8.Valid(given.Answer) {
		r.Bytes = given.Answer
	} else if failure == nil || len(given.Answer) > 0 {
		r.Answer = split(string(given.Answer))
	}
	r.TooLarge = failure != nil && failure.TooLarge
	if failure != nil && failure.Fault == model.BadAnswer {
		r.Unusable = failure.Message
	} else if failure != nil {
		r.Declined = failure.Message
	}
	return r
}

func (r *reply) sound() bool {
	says := r != nil && (len(r.Answer) > 0 || len(r.Bytes) > 0 || r.Unusable != "" || r.Declined != "")
	return says && r.Tokens >= 0 && (r.CostUSD == nil || *r.CostUSD >= 0)
}

// replay returns what the back end did.
func (r *reply) replay() (model.Reply, error) {
	given := model.Reply{Model: r.Model, Answer: r.Bytes, Tokens: r.Tokens, CostUSD: r.CostUSD}
	if len(r.Answer) > 0 {
		given.Answer = []byte(join(r.Answer))
	}
	switch {
	case r.Unusable != "":
		return given, &model.Error{Fault: model.BadAnswer, Message: r.Unusable, TooLarge: r.TooLarge}
	case r.Declined != "":
		return given, &model.Error{Fault: model.BadRequest, Message: r.Declined, TooLarge: r.TooLarge}
	}
	return given, nil
}
