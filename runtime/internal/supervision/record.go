package supervision

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// record stores what a tool showed or changed, which a claim can then cite.
func (h *hook) record(response *value.Object, failed bool) {
	edited := h.editedPath()
	switch {
	case h.Tool == "Bash":
		h.recordScript(response, failed)
	case strings.HasPrefix(h.Tool, "mcp__"):
		data := textData{Type: h.Tool, Failed: failed, Text: h.excerpt(h.Error+resultText(h.Response), maxOutput)}
		h.add(ledger.Event{Kind: kindMCP, Name: h.eventName(shortToolName(h.Tool))}, data)
	case h.Tool == "WebFetch":
		status, _ := strconv.Atoi(string(response.Raw("code")))
		page := cmp.Or(response.Text("result"), resultText(h.Response))
		h.recordFetch(h.Input.Text("url"), h.Error+page, failed || status >= 300)
	case !failed && edited != "":
		h.recordFile(kindChanged, edited, editedSpans(h.Input, response)...)
	case !failed && h.Tool == "Read":
		file := response.Object("file")
		from, _ := strconv.Atoi(string(file.Raw("startLine")))
		h.recordFile(kindRead, h.absolute(h.Input.Text("file_path")), spanOf(from, file.Text("content")))
	case !failed && h.Tool == "Grep" && response.Text("content") != "":
		h.recordSearch(response.Text("content"), search{
			paths:    []string{h.absolute(h.Input.Text("path"))},
			dir:      h.Dir,
			numbered: string(h.Input.Raw("-n")) != "false",
			alone:    true,
		})
	default:
		input, _ := h.secrets().JSON(h.sortedInput(), nil)
		data := textData{Text: text.Cut(input, maxName), Failed: failed}
		h.add(ledger.Event{Kind: kindTool, Name: h.eventName(h.Tool)}, data)
	}
}

func (h *hook) recordFetch(address, page string, failed bool) {
	data := textData{Failed: failed, Text: h.excerpt(page, maxOutput)}
	h.add(ledger.Event{Kind: kindFetched, Name: h.eventName(plainURL(address))}, data)
}

// shortToolName returns query for mcp__db__query.
func shortToolName(name string) string {
	if i := strings.LastIndex(name, "__"); i >= 0 {
		return name[i+len("__"):]
	}
	return strings.TrimPrefix(name, "_")
}

// plainURL drops what does not change which page an address names.
func plainURL(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return strings.TrimSuffix(address, "/")
}

// resultText returns the text of an MCP result, which is a list of blocks or a string.
func resultText(response json.RawMessage) string {
	var blocks []struct{ Text string }
	if json.Unmarshal(response, &blocks) != nil {
		return cmp.Or(value.Unquote(response), string(response))
	}
	var texts []string
	for _, block := range blocks {
		texts = append(texts, block.Text)
	}
	return strings.Join(texts, "\n")
}
