package runtime

// Option changes how one call runs.
type Option func(*call)

// Explain adds Evidence to the Result.
func Explain() Option { return func(c *call) { c.explain = true } }

// WithoutJudges asks no judge. An answer that needs one then fails, with it among Verdict.Skipped.
func WithoutJudges() Option { return func(c *call) { c.withoutJudges = true } }

// WithHost lets the call reach tools and approvers. Without a host, neither a tool nor an effect runs.
func WithHost(h Host) Option { return func(c *call) { c.host = h } }

// ApprovingSteps has each step of a pipeline approved for itself, and not the whole. It is for a pipeline that no
// person wrote.
func ApprovingSteps() Option { return func(c *call) { c.approveSteps = true } }
