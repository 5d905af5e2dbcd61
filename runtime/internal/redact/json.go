package redact

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/runtime/internal/wire"
)

// JSON returns data with its secrets masked, cut to mostKept. fields are further
// keys whose values are secret. It also returns what was under such keys, for an error may repeat it.
func (s Secrets) JSON(data json.RawMessage, fields []string) (shown string, hidden []string) {
	shown, hidden = masked(data, fields, mostKept, s.mask)
	return Cut(shown), hidden
}

// Whole is JSON for a person who must see all that will be sent. Nothing is cut, and no text is masked on a guess.
func (s Secrets) Whole(data json.RawMessage, fields []string) string {
	shown, _ := masked(data, fields, math.MaxInt, s.Known)
	return shown
}

func masked(data json.RawMessage, fields []string, limit int, mask func(string) string) (shown string, hidden []string) {
	const mostHidden = 100
	var out bytes.Buffer
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	secretAt := -1 // the depth of the key whose value is being passed over
	for {
		kind, count := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		if err != nil {
			return out.String(), hidden
		}
		isKey, closes := kind == '{' && count%2 == 0, token.Kind() == '}' || token.Kind() == ']'
		if secretAt >= 0 {
			if (token.Kind() == '"' && !isKey || token.Kind() == '0') && len(hidden) < mostHidden {
				hidden = append(hidden, token.String())
			}
			if dec.StackDepth() == secretAt {
				secretAt = -1
			}
			continue
		}
		word := token.String()
		if isKey && !closes && (IsSecretName(word) || slices.ContainsFunc(fields, func(field string) bool { return strings.EqualFold(field, word) })) {
			secretAt = dec.StackDepth()
		}
		if out.Len() > limit {
			continue
		}
		switch {
		case closes || count == 0:
		case isKey || kind == '[':
			out.WriteByte(',')
		default:
			out.WriteByte(':')
		}
		if token.Kind() == '"' {
			out.Write(wire.Quote(mask(word)))
		} else {
			out.WriteString(word)
		}
		if secretAt >= 0 {
			out.WriteString(`:"` + Mask + `"`)
		}
	}
}
