package api

import (
	"fmt"
	"math"

	"github.com/conductor/conductor/runtime/model"
)

// Price is in US dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// CachedInput is for tokens that are read from the server's cache. Without it they cost as other input does.
	CachedInput *float64 `json:"cachedInput"`

	// long is the price of a whole request whose prompt has more than longAbove tokens.
	long      *Price
	longAbove int
}

// listPrices are the vendors' own for the default models, as of December 2026. docs/models.md repeats them.
var listPrices = map[string]Price{
	"claude-haiku-5-5":  priced(0.10, 0.01, 0.50).above(100_000, priced(0.50, 0.05, 2.50)),
	"claude-sonnet-5-5": priced(2, 0.20, 10),
	"claude-opus-5-5":   priced(4, 0.20, 20),
	"gpt-5.4-mini":      priced(0.75, 0.075, 4.50),
	"gpt-5.4":           priced(2.50, 0.25, 15).above(272_000, priced(5, 0.50, 22.50)),
	"gpt-5.5":           priced(5, 0.50, 30).above(272_000, priced(10, 1, 45)),
}

func priced(input, cached, output float64) Price {
	return Price{Input: input, CachedInput: &cached, Output: output}
}

func (p Price) above(tokens int, long Price) Price {
	p.long, p.longAbove = &long, tokens
	return p
}

// usage is the tokens of a request, as the server counted them. Each is in one field alone.
type usage struct {
	// counted is false if the server gave no figures, or impossible ones.
	counted bool
	// A prompt's tokens are fresh, read from the cache, or written to it for five minutes or an hour.
	fresh, cached, written, writtenForAnHour int
	// output includes thoughts.
	output int
	// costUSD is the server's own figure, if it gave one.
	costUSD *float64
}

// possible returns the usage as counted, or none if no request can have had it.
func (u usage) possible() usage {
	const most = 100_000_000 // far beyond any model's context
	for _, n := range []int{u.fresh, u.cached, u.written, u.writtenForAnHour, u.output} {
		if n < 0 || n > most {
			return usage{}
		}
	}
	if u.prompt() == 0 || u.costUSD != nil && *u.costUSD < 0 {
		return usage{}
	}
	u.counted = true
	return u
}

func (u usage) prompt() int { return u.fresh + u.cached + u.written + u.writtenForAnHour }

func (u usage) total() int { return u.prompt() + u.output }

// plus returns the usage of two requests together.
func (u usage) plus(v usage) usage {
	if !u.counted || !v.counted {
		return usage{}
	}
	sum := usage{
		counted: true, fresh: u.fresh + v.fresh, cached: u.cached + v.cached, output: u.output + v.output,
		written: u.written + v.written, writtenForAnHour: u.writtenForAnHour + v.writtenForAnHour,
	}
	if u.costUSD != nil && v.costUSD != nil {
		sum.costUSD = new(*u.costUSD + *v.costUSD)
	}
	return sum
}

func (p Price) of(u usage) float64 {
	if p.long != nil && u.prompt() > p.longAbove {
		return p.long.of(u)
	}
	cached := p.Input
	if p.CachedInput != nil {
		cached = *p.CachedInput
	}
	input := float64(u.fresh) + 1.25*float64(u.written) + 2*float64(u.writtenForAnHour)
	microdollars := input*p.Input + float64(u.cached)*cached + float64(u.output)*p.Output
	return math.Round(microdollars*1e3) / 1e9
}

func (b *backend) price(name string) (Price, bool) {
	if own, given := b.Prices[name]; given {
		return own, true
	}
	list, known := listPrices[name]
	return list, known
}

// cost goes by the user's price, else by the server's own figure, else by the list price. It is nil when unknown.
func (b *backend) cost(name string, u usage) *float64 {
	if _, own := b.Prices[name]; !own && u.costUSD != nil {
		return u.costUSD
	}
	price, known := b.price(name)
	free := price.Input == 0 && price.Output == 0
	if known && (u.counted || free) {
		return new(price.of(u))
	}
	return nil
}

// unpriced says what a budget in dollars lacks.
func (b *backend) unpriced(name string) *model.Error {
	message := "budget.usd is set, and the price of %[1]s is not known; " +
		"add model.prices: {%[1]q: {input: N, output: N}} to the config, in dollars for a million tokens"
	if _, known := b.price(name); known {
		message = "budget.usd is set, and the server gave no possible count of the tokens that %s used; " +
			"have it report usage, or set budget.tokens in place of budget.usd"
	}
	return &model.Error{Fault: model.Unpriced, Message: fmt.Sprintf(message, name)}
}
