package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// Filter takes known credentials out of replies, however they are escaped, and changes nothing else.
type Filter struct{ needles []needle }

// needle is one form of a credential to look for.
type needle struct {
	// anchor is the longest part that no encoder escapes. Where it is absent, the pattern need not run.
	anchor  []byte
	pattern func() *regexp.Regexp
	// A secret that could be a part of an ordinary word or number is masked only where it stands alone.
	// isWord marks one that could be a name in a schema too.
	alone, isWord bool
}

// NewFilter returns the filter of some credentials.
func NewFilter(secrets ...string) Filter {
	const shortestDistinct, longestWord = 8, 10
	var forms []string
	for _, secret := range secrets {
		if len(secret) >= shortest {
			forms = append(forms, strings.ToValidUTF8(secret, "\uFFFD"))
		}
		if len(secret) >= shortestDistinct {
			forms = append(forms, inBase64(secret)...)
		}
	}
	var f Filter
	for _, form := range longestFirst(forms) {
		n := needle{pattern: sync.OnceValue(func() *regexp.Regexp { return anyEscaping(form) })}
		for part := range strings.FieldsFuncSeq(form, func(r rune) bool { return !isPlain(r) }) {
			if len(part) > len(n.anchor) {
				n.anchor = []byte(part)
			}
		}
		n.isWord = len(form) <= longestWord && strings.TrimFunc(form, unicode.IsLetter) == ""
		n.alone = n.isWord || len(form) < shortestDistinct || strings.TrimFunc(form, text.IsDigit) == ""
		f.needles = append(f.needles, n)
	}
	return f
}

// inBase64 returns a secret's encoding alone, and the parts that it has within a longer text, as in a paging cursor.
func inBase64(secret string) []string {
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(secret)))
		for skipped := range 3 { // three bytes are encoded together
			whole := secret[skipped:]
			forms = append(forms, encoding.EncodeToString([]byte(whole[:len(whole)/3*3])))
		}
	}
	return forms
}

// WithoutWords returns the filter for definitions, which a password such as "string" would break.
func (f Filter) WithoutWords() Filter {
	return Filter{slices.DeleteFunc(slices.Clone(f.needles), func(n needle) bool { return n.isWord })}
}

func isPlain(r rune) bool { return isAlphanumeric(r) || r == '-' || r == '_' || r == '.' }

var otherEscapes = map[rune]string{
	'&': "|&amp;", '<': "|&lt;", '>': "|&gt;", '"': "|&quot;", '\'': "|&apos;",
	' ': `|\+`, '\n': `|\\+n`, '\t': `|\\+t`,
}

// anyEscaping matches a secret whose signs are each as they are, or as JSON, a URL or HTML writes them.
func anyEscaping(secret string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range secret {
		itself := regexp.QuoteMeta(string(r))
		if isPlain(r) {
			pattern.WriteString(itself)
			continue
		}
		inURL, inJSON := "", ""
		for _, b := range []byte(string(r)) {
			inURL += fmt.Sprintf("%%(?:25)*%02x", b)
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			inJSON += fmt.Sprintf(`\\+u%04x`, unit)
		}
		fmt.Fprintf(&pattern, `(?:(?i:%s|%s|&#0*%d;|&#x0*%x;)%s|\\*%s)`, inURL, inJSON, r, r, otherEscapes[r], itself)
	}
	return regexp.MustCompile(pattern.String())
}

// Text masks the credentials in a text.
func (f Filter) Text(t string) string { return string(f.inText([]byte(t))) }

func (f Filter) inText(t []byte) []byte {
	for _, n := range f.needles {
		if !bytes.Contains(t, n.anchor) {
			continue
		}
		var out []byte
		done := 0
		for _, at := range n.pattern().FindAllIndex(t, -1) {
			if !n.alone || standsAlone(t[:at[0]], t[at[1]:]) {
				out = append(out, t[done:at[0]]...)
				out = append(out, Mask...)
				done = at[1]
			}
		}
		if out != nil {
			t = append(out, t[done:]...)
		}
	}
	return t
}

var endsInEscape = text.Pattern(`(?:%[[:xdigit:]]{2}|\\[nrt])$`)

func standsAlone(before, after []byte) bool {
	last, _ := utf8.DecodeLastRune(before)
	next, _ := utf8.DecodeRune(after)
	inDecimal := next == '.' && len(after) > 1 && text.IsDigit(rune(after[1])) ||
		last == '.' && len(before) > 1 && text.IsDigit(rune(before[len(before)-2]))
	if inDecimal || isAlphanumeric(next) {
		return false
	}
	const longestEscape = len("%3A")
	return !isAlphanumeric(last) || endsInEscape().Match(before[max(0, len(before)-longestEscape):])
}

// suspects is the quick test, which nearly all replies pass.
func (f Filter) suspects(data []byte) bool {
	if len(f.needles) == 0 {
		return false
	}
	return slices.ContainsFunc(f.needles, func(n needle) bool { return bytes.Contains(data, n.anchor) }) ||
		bytes.Contains(data, []byte(`"blob"`)) || escapesPlainCharacter(data)
}

func escapesPlainCharacter(data []byte) bool {
	for {
		_, rest, found := bytes.Cut(data, []byte(`\u00`))
		if !found || len(rest) < 2 {
			return false
		}
		if character, _ := url.PathUnescape("%" + string(rest[:2])); strings.ContainsFunc(character, isPlain) {
			return true
		}
		data = rest
	}
}

// JSON masks the credentials in the strings and numbers of JSON. It stays JSON, and the rest stays as it was written.
func (f Filter) JSON(data json.RawMessage) json.RawMessage {
	if !f.suspects(data) {
		return data
	}
	dec := newDecoder(data)
	var out []byte
	var key string
	done := 0
	inKeys := f.WithoutWords()
	for {
		if kind := dec.PeekKind(); kind != '"' && kind != '0' {
			if _, err := dec.ReadToken(); err != nil {
				break
			}
			continue
		}
		container, count := dec.StackIndex(dec.StackDepth())
		isKey := container == '{' && count%2 == 0
		raw, err := dec.ReadValue()
		if err != nil {
			break
		}
		var masked []byte
		switch {
		case isKey:
			key = value.Unquote(raw)
			masked = inKeys.inValue(raw)
		case key == "blob" || key == "data":
			masked = f.inBlob(raw)
		default:
			masked = f.inValue(raw)
		}
		if masked != nil {
			end := int(dec.InputOffset())
			out = append(out, data[done:end-len(raw)]...)
			out = append(out, masked...)
			done = end
		}
	}
	if out == nil {
		return data
	}
	return append(out, data[done:]...)
}

// inValue returns a string or a number with its credentials masked, or nil if it has none.
func (f Filter) inValue(raw []byte) []byte {
	if !f.suspects(raw) {
		return nil
	}
	plain := raw
	if raw[0] == '"' {
		plain = []byte(value.Unquote(raw))
	}
	var masked []byte
	// A text block often has JSON in it, which must stay JSON too.
	if kind := jsontext.Value(plain).Kind(); (kind == '{' || kind == '[') && json.Valid(plain) {
		masked = f.JSON(plain)
	} else {
		masked = f.inText(plain)
	}
	if bytes.Equal(masked, plain) {
		return nil
	}
	return value.Marshal(string(masked))
}

// inBlob is inValue for the bytes of a resource or an image, which are in base64.
func (f Filter) inBlob(raw []byte) []byte {
	content, err := base64.StdEncoding.DecodeString(value.Unquote(raw))
	if err != nil {
		return f.inValue(raw)
	}
	if masked := f.inText(content); !bytes.Equal(masked, content) {
		return value.Marshal(base64.StdEncoding.EncodeToString(masked))
	}
	return f.inValue(raw)
}
