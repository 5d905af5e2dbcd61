package mail

import (
	"mime"
	"net/url"
	"strings"

	"github.com/emersion/go-message/textproto"
	"golang.org/x/net/html/charset"
)

func shownHeaders(header textproto.Header) string {
	var out strings.Builder
	for _, key := range []string{"From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject"} {
		if text := decodeWords(strings.Join(header.Values(key), ", ")); text != "" {
			out.WriteString(key + ": " + text + "\n")
		}
	}
	return out.String()
}

// decodeWords gives a header's text on one line. Words in an unknown charset stay as they are.
func decodeWords(raw string) string {
	text := string(decode([]byte(raw), ""))
	words := mime.WordDecoder{CharsetReader: charset.NewReaderLabel}
	if decoded, err := words.DecodeHeader(text); err == nil {
		text = strings.ToValidUTF8(decoded, "\uFFFD")
	}
	return strings.Join(strings.Fields(text), " ")
}

// parseField splits a header such as Content-Type into its value and its parameters.
func parseField(field string) (string, map[string]string) {
	// The library gives up on what many programs write, such as a name with spaces and no quotes.
	kind, rest, _ := strings.Cut(field, ";")
	parameters := map[string]string{}
	for parameter := range strings.SplitSeq(rest, ";") {
		key, value, _ := strings.Cut(parameter, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.Trim(value, "\" \t")
		if parts := strings.SplitN(value, "'", 3); strings.HasSuffix(key, "*") && len(parts) == 3 {
			unescaped, _ := url.PathUnescape(parts[2])
			key, value = strings.TrimSuffix(key, "*"), string(decode([]byte(unescaped), parts[0]))
		}
		parameters[key] = value
	}
	_, strict, _ := mime.ParseMediaType(field)
	for key, value := range strict {
		parameters[key] = value
	}
	for _, key := range []string{"name", "filename"} {
		parameters[key] = decodeWords(parameters[key])
	}
	return strings.ToLower(strings.TrimSpace(kind)), parameters
}
