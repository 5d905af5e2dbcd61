package ground

import (
	"slices"

	"github.com/conductor/conductor/runtime/internal/text"
)

// label is what stands under the words of a label, in all their places.
type label struct {
	// stated are the values that the label plainly gives. qualified are the amounts that it gives with more words, as
	// "Grand total" and "Total incl. tax" do.
	stated, qualified []text.Span
	// alone are those of both that are one number on the label's line, and plain those whose label has nothing added.
	alone, plain []text.Span
	// near is all that may be meant, those included.
	near []text.Span
	// own is the part of near that no longer label claims, and adjusted the part whose label is the likes of
	// "Net total" or "Total after discount".
	own, adjusted []text.Span
	exact         *exactValues // found when first asked for
	// dangles is set if the label is somewhere without a value that is surely its own.
	dangles bool
	// isSum is set for one of sums.
	isSum bool
	// isPartial is set if the text has the label in more places than were read.
	isPartial bool
}

// Reading a place cannot be interrupted, and this many take at most about a second.
const mostMentions = 10_000

func (src *Source) label(name string) *label {
	if known := src.labels[name]; known != nil {
		return known
	}
	found, page := &label{isSum: slices.Contains(sums, text.Fold(name))}, src.layout()
	mentions := src.mentions(name)
	found.isPartial = len(mentions) > mostMentions
	for i, m := range mentions[:min(len(mentions), mostMentions)] {
		nextLine := len(page.lines)
		if i+1 < len(mentions) {
			nextLine = page.lineAt(mentions[i+1].Start)
		}
		found.read(page, m, nextLine)
	}
	found.stated, found.qualified = merged(found.stated), merged(found.qualified)
	found.alone, found.plain = merged(found.alone), merged(found.plain)
	found.own, found.adjusted = merged(slices.Concat(found.own, found.stated)), merged(found.adjusted)
	found.near = merged(slices.Concat(found.near, found.stated, found.qualified))
	if src.labels == nil {
		src.labels = map[string]*label{}
	}
	src.labels[name] = found
	return found
}

// merged puts spans in order, and joins those that overlap.
func merged(spans []text.Span) []text.Span {
	slices.SortFunc(spans, byStart)
	var out []text.Span
	for _, span := range spans {
		if last := len(out) - 1; last >= 0 && span.Start < out[last].End {
			out[last].End = max(out[last].End, span.End)
		} else if span.Start < span.End {
			out = append(out, span)
		}
	}
	return out
}

// read adds what stands under one mention. The next mention is on nextLine.
func (b *label) read(page *layout, m mention, nextLine int) {
	e := page.entryAt(m.Span)
	if e.isOther {
		return
	}
	from := len(b.near)
	b.readEntry(page, m, e, nextLine)
	switch _, after := page.beside(m.Span); {
	case e.inProse || e.leading+e.trailing == 0:
		b.own = append(b.own, b.near[from:]...)
	case e.trailing == 0 || adjusts().MatchString(after):
		b.adjusted = append(b.adjusted, b.near[from:]...)
	}
}

func (b *label) readEntry(page *layout, m mention, e entry, nextLine int) {
	if cells, sure := page.column(m.Span, nextLine); sure && !m.doubtful {
		b.stated = append(b.stated, slices.DeleteFunc(cells, func(c text.Span) bool { return !isFilled(c.Of(page.text)) })...)
		return
	} else if !e.inProse {
		b.near = append(b.near, cells...)
	}
	b.near = append(b.near, e.extent)
	line := page.lineAt(m.Start)
	value, isSet := e.value, e.hasColon
	switch _, after := page.beside(m.Span); {
	case e.inProse:
		return
	case page.isPair(line) && !e.hasColon && endOfCell().MatchString(after):
		value, isSet, e.trailing = text.Span{Start: m.End + len(endOfCell().FindString(after)), End: e.extent.End}, true, 0
	case page.shape(line) == caption && !hasValue(value.Of(page.text)):
		value, isSet = b.readBelow(page, line, e)
	}
	if value.Start >= value.End || m.doubtful || !b.give(e, value, value.Of(page.text), isSet) {
		return
	}
	if page.lineAt(value.Start) == line && len(number().FindAllString(value.Of(page.text), 2)) == 1 {
		b.alone = append(b.alone, value)
		if e.leading+e.trailing == 0 && !e.hasAside {
			b.plain = append(b.plain, value)
		}
	}
}

var endOfCell = text.Pattern(`^[*_]*(?: *[|\t]\s*|  +)`)

// give adds a value if its layout leaves no doubt. isSet says that a colon or a table sets it off from the label.
func (b *label) give(e entry, value text.Span, written string, isSet bool) bool {
	// A name with many more words may be that of a thing for sale, as in "Store brand milk 2.00".
	isLabel := e.leading+e.trailing == 1 || (b.isSum || isSet) && (e.leading <= 1 || e.leading == 2 && e.trailing == 0)
	switch {
	case !isFilled(written):
		return false
	case e.leading+e.trailing == 0 && (isSet || isFigures(written) || kindOf(written) == aDate):
		b.stated = append(b.stated, value)
	case isLabel && isFigures(written) && amount().MatchString(written):
		b.qualified = append(b.qualified, value)
	default:
		return false
	}
	return true
}

// ValuesUnder returns where the text plainly gives a value for a label.
func (src *Source) ValuesUnder(name string) []text.Span {
	b := src.label(name)
	return merged(slices.Concat(b.stated, b.qualified))
}

// IsUnder reports whether a value stands under a label: after it on its line, below it, or in its column.
func (src *Source) IsUnder(v *Value, name string) bool {
	b := src.label(name)
	return len(placesIn(src.places(v), b.near)) > 0 && !src.isOutranked(v, b)
}

// placesIn returns up to two of the places that overlap the regions, which is enough to tell one from many.
func placesIn(places, regions []text.Span) []text.Span {
	var found []text.Span
	for i := 0; i < min(len(places), len(regions)) && len(found) < 2; i++ {
		if len(regions) < len(places) {
			in := overlapping(places, regions[i])
			found = slices.Compact(append(found, in[:min(len(in), 2)]...))
		} else if len(overlapping(regions, places[i])) > 0 {
			found = append(found, places[i])
		}
	}
	return found
}
