package runtime

import "github.com/conductor/conductor/runtime/document"

// Option changes how one call runs.
type Option func(*call)

// Explain adds Evidence to the Result.
func Explain() Option { return func(c *call) { c.explain = true } }

// WithDocuments says which files the input's texts were read from. Evidence then has the places of its spans in them,
// and a model body can show their pages.
func WithDocuments(documents ...*document.Document) Option {
	return func(c *call) { c.documents = append(c.documents, documents...) }
}

// Trace adds every attempt to the Result, with its requests and its answer, even one that was refused.
func Trace() Option { return func(c *call) { c.trace = &trace{inResult: true} } }

// Progress has a function told, in words, of each request to a model as it starts. Steps may call it at once.
func Progress(report func(string)) Option { return func(c *call) { c.progress = report } }

// WithoutJudges asks no judge and no checker. An answer that needs a judge then fails, with it among Verdict.Skipped.
func WithoutJudges() Option { return func(c *call) { c.withoutJudges = true } }

// WithHost lets the call reach tools and approvers. Without a host, neither a tool nor an effect runs.
func WithHost(h Host) Option { return func(c *call) { c.host = h } }

// ApprovingSteps has each step of a pipeline approved for itself, and not the whole. It is for a pipeline that no
// person wrote.
func ApprovingSteps() Option { return func(c *call) { c.approveSteps = true } }
