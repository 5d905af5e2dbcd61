package ground

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

var listItem = text.Pattern(`^(?:\s+|[-*•] |\d+[.)] )`)

// readBelow is for a label that has no value on its line. It returns the value if that is sure.
func (b *label) readBelow(page *layout, line int, e entry) (value text.Span, isSet bool) {
	stack, found := page.stack(line)
	b.near = append(b.near, stack.Span)
	if stack.sure {
		return stack.Span, false
	}
	b.dangles = b.dangles || e.leading <= 1
	// On a tilted scan, a value is read before its label.
	if page.shape(line-1) == figures && page.shape(line-2) != caption {
		b.near = append(b.near, page.lines[line-1])
	}
	if stack.filled {
		return page.lines[page.lineAt(stack.Start)], false
	}
	if first, found := page.strayAmounts(line); found && e.leading <= 1 {
		return page.lines[first], false
	}
	next := page.line(line + 1)
	if e.trailing > 0 && !e.hasColon || page.shape(line+1) == outside || page.shape(line+1) == divider {
		return value, false
	}
	if block, isNested := page.block(line); isNested {
		b.near = append(b.near, block)
		return text.Span{Start: block.Start + len(listItem().FindString(next)), End: page.lines[line+1].End}, e.hasColon &&
			!strings.Contains(next, ":")
	}
	if _, _, isLabelled := colonIn(next); isLabelled || page.shape(line+1) == mixed && amount().MatchString(next) {
		return value, false
	}
	if !found || e.hasColon {
		b.near = append(b.near, page.paragraph(line+1))
	}
	// After an empty field of a form any line may follow, so the form must show that its values stand below.
	endsInColon := func(i int) bool { return strings.HasSuffix(page.line(i), ":") }
	return page.lines[line+1], e.hasColon && (endsInColon(line-2) || endsInColon(line+2) || len(page.lines) == 2)
}

// strayAmounts returns the first of several amounts without labels, soon after one of several labels without values.
func (l *layout) strayAmounts(label int) (first int, found bool) {
	const several = 3
	if l.shape(label-1) != caption && l.shape(label+1) != caption {
		return 0, false
	}
	inRow := 0
	for i := label + 1; i < label+tallestStack+several; i++ {
		if inRow++; l.shape(i) != figures || !amount().MatchString(l.line(i)) {
			inRow = 0
		}
		if inRow == several {
			return i - several + 1, true
		}
	}
	return 0, false
}

const tallestBlock = 64

// block returns the lines after a label that are indented further, or are the items of a list.
func (l *layout) block(label int) (lines text.Span, found bool) {
	depth := func(i int) int { return len(listItem().FindString(l.line(i))) }
	last := label
	for depth(last+1) > depth(label) && last-label < tallestBlock {
		last++
	}
	return text.Span{Start: l.lines[label+1].Start, End: l.lines[last].End}, last > label
}

// paragraph returns the lines from one on, up to a blank line, the next label or an amount.
func (l *layout) paragraph(first int) text.Span {
	const tallest = 6
	last := first
	for next := first + 1; next < min(len(l.lines), first+tallest) && !l.followsBlank(next); next++ {
		if strings.ContainsAny(l.line(next), ":：") || amount().MatchString(l.line(next)) {
			break
		}
		last = next
	}
	return text.Span{Start: l.lines[first].Start, End: l.lines[last].End}
}
