package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/model"
)

const (
	defaultUSD  = 2
	defaultTime = 15 * time.Minute
	// defaultTokens is about what defaultUSD buys of a middling model.
	defaultTokens = 500_000
)

// Budget bounds one call, across all its bodies, steps and judges.
type Budget struct {
	// USD stops further model calls once that much is spent. If it is set, a model call of unknown cost ends the
	// call. The default is 2, for the model calls whose cost is known.
	USD float64
	// Tokens stops further model calls once that many are used. The default is 500,000, for the model calls of
	// unknown cost.
	Tokens int
	// Time ends the call. The default is 15 minutes.
	Time time.Duration
}

type budgetError struct{ message string }

func (e *budgetError) Error() string { return e.message }

func spentBudget(amount, key string) *budgetError {
	const format = "the call's budget of %s is spent; raise budget.%s in the config, or ask for less"
	return &budgetError{fmt.Sprintf(format, amount, key)}
}

// spending is what a call has used of its budget. A nil one has no limit.
type spending struct {
	budget Budget

	mu     sync.Mutex
	usd    float64
	tokens int
	// uncounted is why a model call's cost is not known, once that has happened under a budget in dollars.
	uncounted error
}

type spendingKey struct{}

// Budgeted starts the budget of a call. Within a context that has one, calls share it.
func (rt *Runtime) Budgeted(ctx context.Context) (_ context.Context, done func()) {
	if ctx.Value(spendingKey{}) != nil {
		return ctx, func() {}
	}
	limit := cmp.Or(rt.options.Budget.Time, defaultTime)
	ctx = context.WithValue(ctx, spendingKey{}, &spending{budget: rt.options.Budget})
	return context.WithTimeoutCause(ctx, limit, spentBudget(limit.String(), "time"))
}

func (s *spending) needsCost() bool { return s != nil && s.budget.USD > 0 }

// check returns an error if the budget allows no further model call.
func (s *spending) check() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	usd, tokens := cmp.Or(s.budget.USD, defaultUSD), cmp.Or(s.budget.Tokens, defaultTokens)
	switch {
	case s.uncounted != nil:
		return s.uncounted
	case s.usd >= usd:
		return spentBudget(fmt.Sprintf("$%g", usd), "usd")
	case s.tokens >= tokens:
		return spentBudget(fmt.Sprintf("%d tokens", tokens), "tokens")
	}
	return nil
}

// add counts a model call that ended with the given error. It returns the error to go on with, which is the
// budget's own if the call's cost is needed and unknown.
func (s *spending) add(request model.Request, reply model.Reply, err error) error {
	if s == nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if reply.CostUSD != nil {
		s.usd = *AddCost(&s.usd, reply.CostUSD)
	}
	if reply.CostUSD == nil || s.budget.Tokens > 0 {
		const bytesInAToken = 3 // on the low side, for a back end that counts none
		estimate := (len(request.System) + len(request.Prompt) + len(reply.Answer)) / bytesInAToken
		const tokensInAnImage = 2500
		estimate += tokensInAnImage * len(request.Images)
		s.tokens += cmp.Or(reply.Tokens, estimate)
	}
	switch {
	case err != nil && faultOf(err).Fault == model.Unpriced:
		s.uncounted = &budgetError{err.Error()}
	case reply.CostUSD != nil || !s.needsCost():
		return err
	case errors.Is(err, context.Canceled): // as when the step beside it failed
		return err
	case err != nil:
		const note = ". What that request cost is not known, so budget.usd allows no other"
		s.uncounted = &budgetError{err.Error() + note}
		return err
	default:
		s.uncounted = &budgetError{"budget.usd is set, and the back end did not say what the request cost; " +
			"set budget.tokens in its place"}
	}
	return s.uncounted
}
