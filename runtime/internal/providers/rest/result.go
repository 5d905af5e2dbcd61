package rest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// result turns a successful reply into the result of a tool.
func result(r remote.Reply, tool string) json.RawMessage {
	body := document.TrimMark(r.Body)
	if len(body) == 0 {
		return provider.Text(strings.TrimSpace(r.Status()+"\n"+r.Header.Get("Location")), false)
	}
	if IsJSON(r.MediaType) && utf8.Valid(body) {
		var compact bytes.Buffer
		if err := json.Compact(&compact, body); err == nil {
			return toolset.Structured(compact.Bytes(), false)
		}
	}
	if utf8.Valid(body) && !bytes.ContainsRune(body, 0) {
		return provider.Text(string(body), false)
	}
	return value.NewObject("content", []value.Value{binaryBlock(r, tool)}).JSON()
}

func binaryBlock(r remote.Reply, tool string) *value.Object {
	inBase64 := value.Encode(r.Body)
	mediaType := cmp.Or(r.MediaType, "application/octet-stream")
	if strings.HasPrefix(mediaType, "image/") || strings.HasPrefix(mediaType, "audio/") {
		return value.NewObject("data", inBase64, "mimeType", mediaType, "type", path.Dir(mediaType))
	}
	resource := value.NewObject("blob", inBase64, "mimeType", mediaType, "uri", "reply:"+tool)
	return value.NewObject("resource", resource, "type", "resource")
}

// IsJSON reports whether a media type is of JSON.
func IsJSON(mediaType string) bool {
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}
