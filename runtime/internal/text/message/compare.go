package message

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// Difference says how a translation into a language would break the program that uses the text, or returns "".
func Difference(translation, original, language string) string {
	in := syntaxOf(original)
	// Turkish writes one per cent as %1.
	if in.highest > 0 && strings.Contains(translation, "1%") && slices.Index(lang.Read(original).Languages(), "tr") == 0 {
		in.highest = 0
	}
	was, is := read(parse(original, in)), read(parse(translation, in))
	is.freeSigns(was)
	return cmp.Or(
		choicesDiffer(is, was, language),
		placeholdersDiffer(is, was),
		percentsDiffer(is, was),
		tagsDiffer(is, was),
	)
}

// contents is what a message holds for its program.
type contents struct {
	parts   []part
	choices []*choice
	// uses counts the placeholders by what they stand for, which order lists and labels names.
	uses   map[string]int
	order  []string
	labels map[string]string
	prose  string
	// How many verbs of printf take the next argument, and how many name its position.
	inTurn, positional, percents int
}

func read(parts []part) *contents {
	c := &contents{parts: parts, uses: map[string]int{}, labels: map[string]string{}}
	var prose strings.Builder
	unnamed := 0
	for p := range all(parts) {
		meaning := p.meaning()
		switch p.kind {
		case words:
			prose.WriteString(p.written)
			continue
		case percent:
			c.percents++
			continue
		case chosen:
			c.choices = append(c.choices, p.choice)
			continue
		case verb:
			meaning = c.argumentOf(p.written)
		case named:
			if strings.HasPrefix(meaning, "{}") || strings.HasPrefix(meaning, "{:") {
				meaning = "{" + strconv.Itoa(unnamed) + meaning[1:]
				unnamed++
			}
		}
		if c.uses[meaning]++; c.uses[meaning] == 1 {
			c.order = append(c.order, meaning)
			c.labels[meaning] = p.written
		}
	}
	c.prose = prose.String()
	return c
}

// meaning is a placeholder without what a program ignores, or a translation may change.
func (p part) meaning() string {
	switch {
	case p.kind == tag:
		return p.label() + fixedAttributes(p.attributes)
	case p.kind == named && p.written[0] == ':': // Laravel takes :Name for :name with a capital
		return strings.ToLower(p.written)
	}
	return strings.ReplaceAll(p.written, " ", "")
}

// argumentOf writes a verb with the position of its argument, so that the second %s is the same as %2$s.
func (c *contents) argumentOf(written string) string {
	m := printf().FindStringSubmatch(written)
	position := strings.Trim(m[1], "$[]")
	switch {
	case m[1] == "":
		c.inTurn++
		position = strconv.Itoa(c.inTurn)
	case position == m[1]: // a name
		return written
	default:
		c.positional++
	}
	return "%" + position + "$" + m[2]
}

// freeSigns reads the %{rate} of a translation as a sign and {rate}, if that is what the original has.
func (c *contents) freeSigns(original *contents) {
	hasSign := map[byte]bool{}
	for _, sign := range []byte("%$#") {
		hasSign[sign] = strings.IndexByte(original.prose, sign) >= 0
	}
	for i, meaning := range c.order {
		if bare := meaning[1:]; hasSign[meaning[0]] && original.uses[meaning] == 0 && original.uses[bare] > 0 {
			c.uses[bare] += c.uses[meaning]
			c.labels[bare] = bare
			c.order[i] = bare
		}
	}
}

func placeholdersDiffer(is, was *contents) string {
	if is.inTurn > 0 && is.positional > 0 && (was.inTurn == 0 || was.positional == 0) {
		return "give a position, as in %2$s, to every verb or to none"
	}
	// The number of branches depends on the language, so with choices only the first use counts.
	counts := len(was.choices) == 0
	for _, meaning := range was.order {
		switch label := was.labels[meaning]; {
		case is.uses[meaning] == 0 && meaning != label && label[0] == '%' && is.inTurn >= was.inTurn:
			return fmt.Sprintf("%s has lost its place; keep the verbs in order, or write it as %s and number the others too",
				label, meaning)
		case is.uses[meaning] == 0 && !counts && strings.Contains(is.prose, "'"+label):
			return fmt.Sprintf("an apostrophe hides %s; write it twice, or use ’", label)
		case is.uses[meaning] == 0, counts && is.uses[meaning] < was.uses[meaning]:
			return label + " is lost"
		}
	}
	selects := map[string]bool{}
	for _, c := range was.choices {
		selects["{"+c.name+"}"] = true
	}
	for _, meaning := range is.order {
		if was.uses[meaning] == 0 && !selects[meaning] || counts && is.uses[meaning] > was.uses[meaning] {
			return is.labels[meaning] + " is new"
		}
	}
	return ""
}

func percentsDiffer(is, was *contents) string {
	formats := was.percents > 0 || slices.ContainsFunc(was.order, func(meaning string) bool {
		return printf().MatchString(meaning)
	})
	switch {
	case formats && strings.Contains(is.prose, "%") && !strings.Contains(was.prose, "%"):
		return "write a per cent sign as %%"
	case is.percents < was.percents && (is.percents == 0 || len(was.choices) == 0):
		return "%% is lost"
	case is.percents > 0 && !formats:
		return "%% is new"
	}
	return ""
}

func tagsDiffer(is, was *contents) string {
	if early := closedEarly(is.parts); early != "" && closedEarly(was.parts) == "" {
		return early + " comes before the tag that it closes"
	}
	return ""
}

// closedEarly returns the first closing tag that has no open one.
func closedEarly(parts []part) string {
	open := map[string]int{}
	for p := range all(parts) {
		switch element, closes := p.element(); {
		case element == "":
		case !closes:
			open[element]++
		case open[element] == 0:
			return p.label()
		default:
			open[element]--
		}
	}
	return ""
}
