package functions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/internal/text/lang"
	"github.com/conductor/conductor/runtime/internal/text/message"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func findingFunctions() []*Function {
	fitType := &types.Type{
		Kinds: types.String,
		Enum:  []string{string(lang.Evident), string(lang.Possible), string(lang.Doubtful), string(lang.Excluded)},
	}
	return []*Function{
		define("graphemes(s)", text.Graphemes,
			"The characters as a reader sees them: an accented letter or a family emoji counts as one."),
		define("tokens(s)", strings.Fields, "The parts of s between Unicode white space."),
		define("words(s)", text.Words,
			"The words, without punctuation. A hyphenated word counts as one, and so does each Chinese character."),
		define("nameParts(s)", text.NameParts,
			"The words of an identifier or phrase, split at punctuation, changes of case and acronyms: "+
				"`HTTPServer` has two."),
		define("lines(s)", text.Lines,
			"The lines, ended by LF, CRLF or CR. A final line break does not add an empty line."),
		define("sentences(s)", sentences,
			"The sentences. An abbreviation, a decimal point or a wrapped line does not end a sentence. "+
				"Each item of a list counts as one."),
		define("urls(s)", urls, "The http and https URLs, in order, without the brackets or punctuation around them."),
		define("emails(s, which?)", emails,
			"The e-mail addresses, in order, without the brackets or punctuation around them. "+
				"If which is `\"possible\"`, addresses that are spelled out in words come after them."),
		define("phones(s, which?)", phones,
			"The numbers whose layout, or the words before them, show that they are phone numbers and not dates, "+
				"amounts, IP addresses or codes. If which is `\"possible\"`, every number that may be a phone number, "+
				"each with and without its extension."),
		define("dates(s, locale?)", dates,
			"The whole dates as YYYY-MM-DD, in order. An ambiguous date is read as in the "+
				"[locale](verifying.md#locales), or else in its likelier way."),
		define("numbers(s, locale?)", numbers,
			"The values of the numbers in digits or words, apart from those in dates, codes, addresses and phone numbers.").
			giving(always(types.ListOf(numberType))),
		define("filledLabels(s)", filledLabels,
			"The labels that a colon and a value follow, such as `Total` in `Total: 12`. "+
				"A label is left out if its value says that there is none, as `n/a` and `unknown` do."),
		define("valuesUnder(label, source)", valuesUnder,
			"The values that source plainly gives for [a label](verifying.md#where-a-value-stands), as they are written. "+
				"Those that say that there is none are left out."),
		define("placeholders(s)", message.Placeholders,
			"What a program will fill in or read: `{{name}}`, `{0}`, `${x}`, `%s`, `%1`, `%%`, `$HOME`, `:name`, "+
				"`$t(key)`, `{% if x %}`, "+
				"an ICU choice as `{n, plural}`, and tags without their attributes."),
		define("languageCodes(name)", lang.Codes,
			"The ISO 639-1 codes that a language's name or tag may stand for. The list is empty for an unknown name."),
		define("languageFit(s, language)", languageFit,
			"How well the script and the spelling of s agree with a language's name or tag: "+
				"`evident`, `possible`, `doubtful` or `excluded`.").
			giving(always(fitType)),
	}
}

// findTexts returns the text of each span that find gives for s.
func findTexts(c *Call, s string, find func(*ground.Source) []text.Span) ([]string, error) {
	src, err := c.source(s)
	if err != nil {
		return nil, err
	}
	return text.Texts(s, find(src.Source)), nil
}

func sentences(c *Call, s string) ([]string, error) {
	return findTexts(c, s, func(src *ground.Source) []text.Span { return src.Sentences() })
}

func urls(c *Call, s string) ([]string, error) {
	return findTexts(c, s, func(src *ground.Source) []text.Span { return src.URLs() })
}

// wantsPossible reads the optional argument of emails and phones.
func wantsPossible(given []string) (bool, error) {
	which := optional(given, "plain")
	if which != "plain" && which != "possible" {
		return false, fmt.Errorf(`the second argument is %s, want "plain" or "possible"`, value.Brief(which))
	}
	return which == "possible", nil
}

func emails(c *Call, s string, which ...string) ([]string, error) {
	possible, err := wantsPossible(which)
	if err != nil {
		return nil, err
	}
	return findTexts(c, s, func(src *ground.Source) []text.Span {
		spans := slices.Clip(src.Emails()) // the source keeps this list
		if possible {
			for _, spelled := range src.Spelled() {
				spans = append(spans, spelled.Span)
			}
		}
		return spans
	})
}

func phones(c *Call, s string, which ...string) ([]string, error) {
	possible, err := wantsPossible(which)
	if err != nil {
		return nil, err
	}
	return findTexts(c, s, func(src *ground.Source) []text.Span {
		if !possible {
			return src.PhoneSpans(true)
		}
		var spans []text.Span
		for _, phone := range src.Phones() {
			spans = append(spans, phone.Span)
			if phone.Extension != "" {
				spans = append(spans, text.Span{Start: phone.Start, End: phone.FullEnd})
			}
		}
		return spans
	})
}

func dates(c *Call, s string, locale ...string) ([]string, error) {
	src, err := c.sourceIn(s, optional(locale, ""))
	if err != nil {
		return nil, err
	}
	var found []string
	for _, date := range src.Dates() {
		if date.Plain {
			found = append(found, date.Readings[0])
		}
	}
	return found, nil
}

func numbers(c *Call, s string, locale ...string) (list, error) {
	src, err := c.sourceIn(s, optional(locale, ""))
	if err != nil {
		return nil, err
	}
	var found list
	for _, reading := range src.Quantities() {
		if v, err := value.ParseNumber(reading); err == nil {
			found = append(found, v)
		}
	}
	return found, nil
}

const labelAndValue regex = `(?:^|[\r\n.,;|。、，])[ \t]*` + // the start of a line or a clause
	`([\p{L}_][\p{L}_ ]{0,39})[:：][ \t]*` + // the label
	`([\p{L}\p{N}\p{Sc}][^\s.,;]{0,20})` // the first word of the value

func filledLabels(c *Call, s string) ([]string, error) {
	var labels []string
	err := eachMatch(c, s, labelAndValue, func(m *match) int {
		label, firstWord := m.group(1), m.group(2)
		if !ground.SaysNone(firstWord) {
			labels = append(labels, label)
		}
		return budget.SlotBytes * len(labels)
	})
	return labels, err
}

func languageFit(s, language string) string { return string(lang.Read(s).Fit(language)) }
