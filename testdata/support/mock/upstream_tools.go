package mock

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Tools has an upstream's tools. The conformance suite calls those whose names start with test. Each one for which call
// has no case answers with the request that it was sent, and of those, look is marked as read-only.
var Tools = strings.Fields(`echo whole refuse fail slow die env spawn grow touch ask look
	a_tool_with_a_name_so_long_that_a_prefix_takes_it_past_the_limit
	test_simple_text test_image_content test_audio_content test_embedded_resource test_multiple_content_types
	test_tool_with_logging test_error_handling test_tool_with_progress test_sampling test_elicitation
	test_elicitation_sep1034_defaults test_elicitation_sep1330_enums test_missing_capability
	test_streaming_elicitation test_logging_tool test_trigger_tool_change
	test_input_required_result_elicitation test_input_required_result_sampling
	test_input_required_result_list_roots test_input_required_result_request_state
	test_input_required_result_multiple_inputs test_input_required_result_multi_round
	test_input_required_result_tampered_state test_input_required_result_capabilities`)

// The tools whole and refuse have all that a proxy might lose: unknown members, large numbers and half a surrogate.
const (
	WholeSchema = `{"type":"object","$defs":{"n":{"type":"integer","maximum":18446744073709551615}},` +
		`"properties":{"n":{"$ref":"#/$defs/n"},"region":{"type":"string","x-mcp-header":"Region"}},"x-own":[1.50]}`
	wholeTool = `"title":"Whole","outputSchema":{"type":"object"},"annotations":{"readOnlyHint":true,"x":1},` +
		`"icons":[{"src":"data:,"}],"_meta":{"n":9007199254740993},"future":true`
	WholeContent = `"content":[{"type":"text","text":"<\ud83d"},` + Image + "," + audio + "," + embedded +
		`,{"type":"resource_link","uri":"test://link","name":"l"},{"type":"future"}]`
	WholeError = `{"code":-32602,"message":"No.","data":{"n":9007199254740993}}`

	Image    = `{"type":"image","data":"AA==","mimeType":"image/png"}`
	audio    = `{"type":"audio","data":"AA==","mimeType":"audio/wav"}`
	embedded = `{"type":"resource","resource":{"uri":"test://embedded","mimeType":"text/plain","text":"Inside."}}`
)

// Arguments of the tool slow: a call that takes ten minutes, and one that makes another end at once.
const (
	Endless = `{"ms":600000}`
	Wake    = `{"wake":true}`
)

// Says returns a tool's result of one text.
func Says(text string) string { return `{"content":[{"type":"text","text":` + Quote(text) + `}]}` }

func (r *request) listTools() string {
	const pageSize = 25
	r.mu.Lock()
	names := slices.Concat(Tools, r.added)
	r.mu.Unlock()
	from, _ := strconv.Atoi(r.Params.Cursor)
	total := len(names) + r.Records
	to := min(from+pageSize, total)
	var page []string
	for i := from; i < to; i++ {
		if i < len(names) {
			page = append(page, describeTool(names[i]))
		} else {
			page = append(page, r.describeRecord(i-len(names)))
		}
	}
	if to < total {
		return fmt.Sprintf(`{"tools":[%s],"nextCursor":"%d"}`, strings.Join(page, ","), to)
	}
	return `{"tools":[` + strings.Join(page, ",") + `]}`
}

func describeTool(name string) string {
	schema, more := `{"type":"object"}`, ""
	switch name {
	case "whole":
		schema, more = WholeSchema, ","+wholeTool
	case "look":
		more = `,"annotations":{"readOnlyHint":true}`
	}
	return fmt.Sprintf(`{"name":%q,"description":"It does %[1]s.","inputSchema":%s%s}`, name, schema, more)
}

func (u *Upstream) describeRecord(number int) string {
	const format = `{"name":"record_%d","description":"Read the record %[1]d of the archive, with its history.%s",` +
		`"inputSchema":{"type":"object","properties":{"id":{"type":"string","description":"The id of the record."}}}}`
	return fmt.Sprintf(format, number, u.Padding)
}

func (r *request) call() string {
	var arguments struct {
		Ms        int
		Wake      bool
		Name, URI string
	}
	_ = json.Unmarshal(r.Params.Arguments, &arguments)
	switch r.Params.Name {
	case "whole":
		return "{" + WholeContent + `,"structuredContent":{"n":9007199254740993},"_meta":{"own":1.50},"future":1}`
	case "refuse":
		return WholeError
	case "fail", "test_error_handling":
		return `{"isError":true,` + Says("It failed on " + string(r.Params.Arguments))[1:]
	case "slow":
		if arguments.Wake {
			r.woken <- struct{}{}
		} else {
			r.wait(time.Duration(arguments.Ms) * time.Millisecond)
		}
	case "die":
		os.Exit(3)
	case "env":
		return Says(fmt.Sprint("pid ", os.Getpid(), os.Environ()))
	case "spawn":
		child := exec.Command("claude", "child")
		child.Stdout = os.Stdout
		_ = child.Start()
	case "grow", "test_trigger_tool_change":
		r.addTool(arguments.Name)
	case "touch":
		r.broadcast(Notification("resources/updated", `{"uri":`+Quote(arguments.URI)+"}"))
	case "test_image_content", "test_audio_content", "test_embedded_resource", "test_multiple_content_types":
		return `{"content":[{"type":"text","text":"All."},` + Image + "," + audio + "," + embedded + "]}"
	case "test_tool_with_logging", "test_tool_with_progress":
		r.reportSteps()
	case "test_missing_capability":
		return `{"code":-32021,"message":"Sampling is needed.","data":{"requiredCapabilities":{"sampling":{}}}}`
	default:
		return r.converse()
	}
	return Says("done")
}

// wait notes the message gave-up if the call is cancelled first.
func (r *request) wait(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.woken:
	case <-r.gone:
		r.take(`{"method":"gave-up"}`, nil)
	}
}

func (u *Upstream) addTool(prefix string) {
	u.mu.Lock()
	u.added = append(u.added, fmt.Sprint(prefix, "added", len(u.added)))
	u.mu.Unlock()
	u.broadcast(Notification("tools/list_changed", "{}"))
}

func (r *request) reportSteps() {
	token := r.Params.Meta["progressToken"]
	wantsLog := !r.modern || r.Params.Meta["io.modelcontextprotocol/logLevel"] != nil
	for i := range 3 {
		if token != nil {
			r.send(Notification("progress", fmt.Sprintf(`{"progressToken":%s,"progress":%d,"total":100}`, token, 50*i)))
		} else if wantsLog {
			r.send(Notification("message", fmt.Sprintf(`{"level":"info","data":"step %d"}`, i)))
		}
		time.Sleep(20 * time.Millisecond)
	}
}
