package rule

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

func textFunctions() []*function {
	return []*function{
		define("lower(s)", text.Lower, "s in lower case."),
		define("upper(s)", text.Upper, "s in upper case."),
		define("fold(s)", text.Fold, "s without differences of case, Unicode form, quote or dash style and spacing, for comparing."),
		define("trim(s, chars?)", trim, "s without white space, or without any of chars, at either end."),
		define("trimPrefix(s, prefix)", strings.TrimPrefix, "s without prefix."),
		define("trimSuffix(s, suffix)", strings.TrimSuffix, "s without suffix."),
		define("hasPrefix(s, prefix)", strings.HasPrefix, "The same as `s startsWith prefix`."),
		define("hasSuffix(s, suffix)", strings.HasSuffix, "The same as `s endsWith suffix`."),
		define("indexOf(s, part)", func(s, part string) int { return codePoints(s, strings.Index(s, part)) }, "Where part first occurs, in code points, or -1."),
		define("lastIndexOf(s, part)", func(s, part string) int { return codePoints(s, strings.LastIndex(s, part)) }, "Where part last occurs, in code points, or -1."),
		define("split(s, separator, n?)", limited(strings.SplitN), "The parts between the separators; at most n of them."),
		define("splitAfter(s, separator, n?)", limited(strings.SplitAfterN), "As split, with each separator left on its part."),
		define("join(strings, separator?)", join, "The strings in a row, with separator between them."),
		define("replace(s, old, new, n?)", replace, "s with each occurrence of old, or the first n, replaced. Neither is a pattern."),
		define("repeat(s, n)", repeat, "s, n times over."),
		define("padStart(s, n, fill)", padStart, "s with the one character fill before it, until it has n code points."),
		define("urlHost(url)", urlHost, "The host of a URL in lower case, without its login and port; `\"\"` if it has none."),
		define("fromCSV(s, separator?)", fromCSV, fromCSVDoc).giving(always(types.ListOf(types.ListOf(stringType)))),
		define("cut(s, n)", text.Cut, "The longest start of s that has at most n code points and ends between graphemes."),
		define("normalize(s)", norm.NFKC.String, "s in Unicode form NFKC: ligatures, full-width and other styled characters become plain ones."),
		define("asciiDigits(s)", text.ASCIIDigits, "s with the digits of every script written as 0 to 9."),
		define("transliterate(s)", text.Transliterate, "s with its letters and digits written in ASCII; all else stays. Fails on a letter that has no known spelling."),
		define("toBase64(s)", func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }, "The UTF-8 of s in standard, padded base64."),
		define("fromBase64(s)", text.FromBase64, "The text that s encodes, in either alphabet, whatever its padding and white space. Fails unless that is UTF-8."),
	}
}

func trim(s string, chars ...string) string {
	if len(chars) == 0 {
		return strings.TrimSpace(s)
	}
	return strings.Trim(s, chars[0])
}

func codePoints(s string, offset int) int {
	if offset < 0 {
		return -1
	}
	return utf8.RuneCountInString(s[:offset])
}

func limited(split func(s, separator string, n int) []string) func(string, string, ...int) []string {
	return func(s, separator string, n ...int) []string { return split(s, separator, append(n, -1)[0]) }
}

func join(r *run, parts []string, separator ...string) (string, error) {
	between := append(separator, "")[0]
	size := 0
	for _, part := range parts {
		size += len(part) + len(between)
	}
	if err := r.room(size, 1); err != nil {
		return "", err
	}
	return strings.Join(parts, between), nil
}

func replace(r *run, s, old, with string, n ...int) (string, error) {
	if len(with) > len(old) {
		if err := r.room(strings.Count(s, old), len(with)); err != nil {
			return "", err
		}
	}
	return strings.Replace(s, old, with, append(n, -1)[0]), nil
}

func repeat(r *run, s string, n int) (string, error) {
	if n < 0 {
		return "", errors.New("repeat: the count is negative")
	}
	if err := r.room(n, len(s)); err != nil {
		return "", err
	}
	return strings.Repeat(s, n), nil
}

func padStart(r *run, s string, n int, fill string) (string, error) {
	if utf8.RuneCountInString(fill) != 1 {
		return "", errors.New("padStart: fill must be one character")
	}
	padding, err := repeat(r, fill, max(0, n-utf8.RuneCountInString(s)))
	return padding + s, err
}

func urlHost(s string) string {
	parsed, err := url.Parse(s)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}
