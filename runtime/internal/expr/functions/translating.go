package functions

import (
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
	"github.com/conductor/conductor/runtime/internal/text/message"
)

func translatingFunctions() []*Function {
	return []*Function{
		define("keepsPlaceholders(translation, text, language)", keepsPlaceholders,
			"Whether a program can use translation in place of text: it has "+
				"[the same placeholders, tags and ICU choices](verifying.md#translations)."),
		define("copiedBranches(translation, text, language)", message.CopiedBranches,
			"For each ICU `plural` or `select` in translation, the words of the branches that are the same as in text, "+
				"apart from the language's own names for units."),
		define("wording(s)", message.Wording,
			"s with a space for each placeholder, apart from tags. Of an ICU `plural` it keeps only the branch `other`."),
		define("expectedLength(s, language)", expectedLength,
			"The `latinLength` that a translation of s into a language usually has."),
	}
}

func keepsPlaceholders(c *Call, translation, original, language string) bool {
	difference := message.Difference(translation, original, language)
	return difference == "" || c.falseBecause(func() string { return difference })
}

func expectedLength(c *Call, s, language string) (int, error) {
	src, err := c.source(s)
	if err != nil {
		return 0, err
	}
	length := float64(text.LatinLength(s))
	if from := src.Profile().Languages(); len(from) > 0 {
		length /= lang.Length(from[0])
	}
	if to := lang.Codes(language); len(to) > 0 {
		length *= lang.Length(to[0])
	}
	return int(length + 0.5), nil
}
