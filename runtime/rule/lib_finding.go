package rule

import (
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/internal/text/lang"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func findingFunctions() []*function {
	fits := &types.Type{Kinds: types.String, Enum: []string{string(lang.Evident), string(lang.Possible), string(lang.Doubtful), string(lang.Excluded)}}
	return []*function{
		define("graphemes(s)", text.Graphemes, "The characters as a reader sees them: an accented letter or a family emoji is one."),
		define("tokens(s)", strings.Fields, "The runs between Unicode white space."),
		define("words(s)", text.Words, "The words, without punctuation. A hyphenated word is one, and so is each Chinese character."),
		define("nameParts(s)", text.NameParts, "The words of an identifier or phrase, split at punctuation, changes of case and acronyms: `HTTPServer` has two."),
		define("lines(s)", text.Lines, "The lines, ended by LF, CRLF or CR. A final line break adds none."),
		define("sentences(s)", texts(func(src *ground.Source) []text.Span { return src.Sentences() }), "The sentences. An abbreviation, a decimal point or a wrapped line ends none; each item of a list is one."),
		define("urls(s)", texts(func(src *ground.Source) []text.Span { return src.URLs() }), "The http and https URLs, in order, without wrappers or closing punctuation."),
		define("emails(s, which?)", graded(emailSpans), "The e-mail addresses, in order, without wrappers or closing punctuation. With `\"possible\"`, spelled-out ones follow."),
		define("phones(s, which?)", graded(phoneSpans), "The phone numbers that their layout or the words before them show to be such, and not a date, amount, IP address or code. "+
			"With `\"possible\"`, all that may be one, each with and without its extension."),
		define("dates(s)", dates, "The whole dates as YYYY-MM-DD, in order. An ambiguous one has its likelier reading."),
		define("numbers(s)", numbers, "The values of the numbers in digits or words, apart from those in dates, addresses and phone numbers.").giving(always(types.ListOf(numberType))),
		define("placeholders(s)", detect.Placeholders, "What a program will fill in or read: `{{name}}`, `{0}`, `${x}`, `%s`, `$HOME`, and tags without their attributes."),
		define("languageCodes(name)", lang.Codes, "The ISO 639-1 codes that a language's name or tag may stand for; none if it is not known."),
		define("languageFit(s, language)", func(s, language string) string { return string(lang.Read(s).Fit(language)) },
			"`evident`, `possible`, `doubtful` or `excluded`: how the script and the commonest words of s agree with a language's name or tag.").giving(always(fits)),
	}
}

func texts(find func(*ground.Source) []text.Span) func(*run, string) ([]string, error) {
	return func(r *run, s string) ([]string, error) {
		src, err := r.source(s)
		if err != nil {
			return nil, err
		}
		return text.Texts(s, find(src.Source)), nil
	}
}

func graded(find func(src *ground.Source, possible bool) []text.Span) func(*run, string, ...string) ([]string, error) {
	return func(r *run, s string, which ...string) ([]string, error) {
		grade := append(which, "plain")[0]
		if grade != "plain" && grade != "possible" {
			return nil, fmt.Errorf(`the second argument is %s, want "plain" or "possible"`, value.Brief(grade))
		}
		return texts(func(src *ground.Source) []text.Span { return find(src, grade == "possible") })(r, s)
	}
}

func emailSpans(src *ground.Source, possible bool) []text.Span {
	spans := src.Emails()
	if possible {
		spans = spans[:len(spans):len(spans)]
		for _, spelled := range src.Spelled() {
			spans = append(spans, spelled.Span)
		}
	}
	return spans
}

func phoneSpans(src *ground.Source, possible bool) []text.Span {
	if !possible {
		return src.PhoneSpans(true)
	}
	var spans []text.Span
	for _, p := range src.Phones() {
		if spans = append(spans, p.Span); p.Extension != "" {
			spans = append(spans, text.Span{Start: p.Start, End: p.FullEnd})
		}
	}
	return spans
}

func dates(r *run, s string) ([]string, error) {
	src, err := r.source(s)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, d := range src.Dates() {
		if d.Plain {
			found = append(found, d.Readings[0])
		}
	}
	return found, nil
}

func numbers(r *run, s string) (list, error) {
	src, err := r.source(s)
	if err != nil {
		return nil, err
	}
	var dated []text.Span
	for _, d := range src.Dates() {
		if d.Plain {
			dated = append(dated, d.Span)
		}
	}
	var found list
	inDate := text.Overlapping(dated)
	for _, n := range src.Numbers() {
		if v, err := value.ParseNumber(n.Readings[0]); err == nil && !n.Weak && n.Clock == "" && !inDate(n.Span) && strings.Count(n.Readings[0], ".") < 2 {
			found = append(found, v)
		}
	}
	return found, nil
}
