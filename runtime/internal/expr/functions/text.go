package functions

import (
	"encoding/base64"
	"errors"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/types"
)

func textFunctions() []*Function {
	return []*Function{
		define("lower(s)", text.Lower, "s in lower case."),
		define("upper(s)", text.Upper, "s in upper case."),
		define("fold(s)", text.Fold,
			"s without differences of case, Unicode form, quote or dash style and spacing, for comparing."),
		define("trim(s, chars?)", trim, "s without white space, or without any of chars, at either end."),
		define("trimPrefix(s, prefix)", strings.TrimPrefix, "s without prefix."),
		define("trimSuffix(s, suffix)", strings.TrimSuffix, "s without suffix."),
		define("hasPrefix(s, prefix)", strings.HasPrefix, "The same as `s startsWith prefix`."),
		define("hasSuffix(s, suffix)", strings.HasSuffix, "The same as `s endsWith suffix`."),
		define("indexOf(s, part)", indexOf, "Where part first occurs, in code points, or -1."),
		define("lastIndexOf(s, part)", lastIndexOf, "Where part last occurs, in code points, or -1."),
		define("split(s, separator, n?)", split, "The parts between the separators; at most n of them."),
		define("splitAfter(s, separator, n?)", splitAfter, "As split, with each separator left on its part."),
		define("join(strings, separator?)", join, "The strings in a row, with separator between them."),
		define("replace(s, old, new, n?)", replace,
			"s with each occurrence of old, or the first n, replaced by new. Both are plain text, not patterns."),
		define("repeat(s, n)", repeat, "s, n times over."),
		define("padStart(s, n, fill)", padStart,
			"s with the character fill repeated before it, until it has n code points."),
		define("urlHost(url)", urlHost,
			"The host of a URL in lower case, without its login and port; `\"\"` if it has none."),
		define("fromCSV(s, separator?)", fromCSV,
			"The rows of a CSV text, each a list of strings. Rows end in LF, CRLF or CR and may differ in length. "+
				"Blank lines are skipped. A first line such as `sep=;` sets the separator. Fails on a NUL byte, "+
				"and on a table that uses semicolons or tabs if no separator is given.").
			giving(always(types.ListOf(types.ListOf(stringType)))),
		define("cut(s, n)", text.Cut,
			"The longest start of s that has at most n code points and ends between graphemes."),
		define("latinLength(s)", text.LatinLength,
			"About how many Latin letters would say as much as s, for comparing lengths across languages. "+
				"A Chinese character counts as three, a kana or a Korean syllable as two, and all else as one."),
		define("normalize(s)", norm.NFKC.String,
			"s in Unicode form NFKC: ligatures, full-width and other styled characters become plain ones."),
		define("asciiDigits(s)", text.ASCIIDigits, "s with the digits of every script written as 0 to 9."),
		define("transliterate(s)", text.Transliterate,
			"s with its letters and digits written in ASCII; all else stays. "+
				"Fails on a letter that has no known spelling."),
		define("toBase64(s)", toBase64, "The UTF-8 of s in standard, padded base64."),
		define("fromBase64(s)", text.FromBase64,
			"The text that s encodes, in standard or URL-safe base64, whatever its padding and white space. "+
				"Fails if the bytes are not UTF-8."),
	}
}

func trim(s string, chars ...string) string {
	if len(chars) == 0 {
		return strings.TrimSpace(s)
	}
	return strings.Trim(s, chars[0])
}

func indexOf(s, part string) int { return codePointIndex(s, strings.Index(s, part)) }

func lastIndexOf(s, part string) int { return codePointIndex(s, strings.LastIndex(s, part)) }

func codePointIndex(s string, offset int) int {
	if offset < 0 {
		return -1
	}
	return utf8.RuneCountInString(s[:offset])
}

// noLimit is how package strings spells "all of them".
const noLimit = -1

func split(s, separator string, n ...int) []string {
	return strings.SplitN(s, separator, optional(n, noLimit))
}

func splitAfter(s, separator string, n ...int) []string {
	return strings.SplitAfterN(s, separator, optional(n, noLimit))
}

func join(c *Call, parts []string, separator ...string) (string, error) {
	between := optional(separator, "")
	size := 0
	for _, part := range parts {
		size += len(part) + len(between)
	}
	if err := c.CheckRoom(size, 1); err != nil {
		return "", err
	}
	return strings.Join(parts, between), nil
}

func replace(c *Call, s, old, with string, n ...int) (string, error) {
	if len(with) > len(old) {
		if err := c.CheckRoom(strings.Count(s, old), len(with)); err != nil {
			return "", err
		}
	}
	return strings.Replace(s, old, with, optional(n, noLimit)), nil
}

func repeat(c *Call, s string, n int) (string, error) {
	if n < 0 {
		return "", errors.New("repeat: the count is negative")
	}
	if err := c.CheckRoom(n, len(s)); err != nil {
		return "", err
	}
	return strings.Repeat(s, n), nil
}

func padStart(c *Call, s string, n int, fill string) (string, error) {
	if utf8.RuneCountInString(fill) != 1 {
		return "", errors.New("padStart: fill must be one character")
	}
	padding, err := repeat(c, fill, max(0, n-utf8.RuneCountInString(s)))
	return padding + s, err
}

func urlHost(s string) string {
	parsed, err := url.Parse(s)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

func toBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
