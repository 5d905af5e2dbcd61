package ground

import (
	"math"
	"slices"

	"github.com/conductor/conductor/runtime/internal/text"
)

// exactValues is what a text gives under a label with no word added.
type exactValues struct {
	kinds []kind
	// least is the least of the numbers, and areAmounts says that all of them have decimals or a currency.
	least      float64
	areAmounts bool
}

func (src *Source) exactValues(b *label) *exactValues {
	const mostRead = 256
	if b.exact != nil {
		return b.exact
	}
	b.exact = &exactValues{least: math.Inf(1), areAmounts: true}
	for _, at := range b.stated[:min(len(b.stated), mostRead)] {
		kind := kindOf(at.Of(src.Text))
		b.exact.kinds = append(b.exact.kinds, kind)
		if figure, ok := src.figureIn(at); ok && kind == aNumber {
			b.exact.least = min(b.exact.least, math.Abs(figure))
			b.exact.areAmounts = b.exact.areAmounts && amount().MatchString(at.Of(src.Text))
		}
	}
	return b.exact
}

// isOutranked reports whether v stands only under a longer label, as in "Total savings 3.00" or "Due date: 5 May",
// while the label itself has a value of that sort. An amount may still be the label's own, restated.
func (src *Source) isOutranked(v *Value, b *label) bool {
	places := src.places(v)
	if len(b.stated) == 0 || b.isPartial || len(placesIn(places, b.own)) > 0 {
		return false
	}
	exact := src.exactValues(b)
	if !slices.Contains(exact.kinds, v.kind()) {
		return false
	}
	if v.kind() != aNumber || !b.isSum && !exact.areAmounts {
		return true
	}
	// Rounding takes little off an amount, and tax or a tip adds to it. "Total after discount" may take off more.
	restates := func(regions []text.Span, share float64) bool {
		return slices.ContainsFunc(placesIn(places, regions), func(at text.Span) bool {
			figure, _ := src.figureIn(at)
			before, after := src.layout().beside(at)
			isCount := exact.areAmounts && !amount().MatchString(before[max(0, len(before)-4):]+at.Of(src.Text)+after)
			return !isCount && math.Abs(figure) >= exact.least*share
		})
	}
	return !restates(b.near, 0.95) && !restates(b.adjusted, 0.5)
}
