package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The names that start with test are those that the conformance suite calls.
var mockTools = strings.Fields(`echo whole refuse fail slow die env spawn grow touch ask look a_tool_with_a_name_so_long_that_a_prefix_takes_it_past_the_limit
	test_simple_text test_image_content test_audio_content test_embedded_resource test_multiple_content_types test_tool_with_logging test_error_handling
	test_tool_with_progress test_sampling test_elicitation test_elicitation_sep1034_defaults test_elicitation_sep1330_enums test_missing_capability
	test_streaming_elicitation test_logging_tool test_trigger_tool_change test_input_required_result_elicitation test_input_required_result_sampling
	test_input_required_result_list_roots test_input_required_result_request_state test_input_required_result_multiple_inputs
	test_input_required_result_multi_round test_input_required_result_tampered_state test_input_required_result_capabilities`)

const (
	wholeSchema = `{"type":"object","$defs":{"n":{"type":"integer","maximum":18446744073709551615}},"properties":{"n":{"$ref":"#/$defs/n"},"region":{"type":"string","x-mcp-header":"Region"}},"x-own":[1.50]}`
	wholeTool   = `"title":"Whole","outputSchema":{"type":"object"},"annotations":{"readOnlyHint":true,"x":1},"icons":[{"src":"data:,"}],"_meta":{"n":9007199254740993},"future":true`
	image       = `{"type":"image","data":"AA==","mimeType":"image/png"}`
	audio       = `{"type":"audio","data":"AA==","mimeType":"audio/wav"}`
	embedded    = `{"type":"resource","resource":{"uri":"test://embedded","mimeType":"text/plain","text":"Inside."}}`
	wholeResult = `"content":[{"type":"text","text":"<\ud83d"},` + image + `,` + audio + `,` + embedded + `,{"type":"resource_link","uri":"test://link","name":"l"},{"type":"future"}]`
	wholeError  = `{"code":-32602,"message":"No.","data":{"n":9007199254740993}}`
	smallForm   = `{"message":"Name?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}}`
	sample      = `{"messages":[{"role":"user","content":{"type":"text","text":"Hi"}}],"maxTokens":9}`
)

func says(text string) string { return `{"content":[{"type":"text","text":` + quoted(text) + `}]}` }

func inputRequired(state string, questions ...string) string {
	var members []string
	for q := range slices.Chunk(questions, 3) {
		members = append(members, fmt.Sprintf(`%q:{"method":%q,"params":%s}`, q[0], q[1], q[2]))
	}
	return fmt.Sprintf(`{"resultType":"input_required","requestState":%q,"inputRequests":{%s}}`, state, strings.Join(members, ","))
}

// records are made once, since each page needs them.
var records = sync.OnceValue(func() (all []string) {
	many, _ := strconv.Atoi(os.Getenv("TOOLS"))
	for i := range many {
		all = append(all, fmt.Sprintf(`{"name":"record_%d","description":"Read the record %[1]d of the archive, with its history.%s","inputSchema":{"type":"object","properties":{"id":{"type":"string","description":"The id of the record."}}}}`, i, os.Getenv("PADDING")))
	}
	return all
})

// tools gives pages of 25, with $TOOLS more tools of a usual size.
func (r *request) tools() string {
	var all []string
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range slices.Concat(mockTools, r.extra) {
		schema, more := `{"type":"object"}`, ""
		switch name {
		case "whole":
			schema, more = wholeSchema, ","+wholeTool
		case "look":
			more = `,"annotations":{"readOnlyHint":true}`
		}
		all = append(all, fmt.Sprintf(`{"name":%q,"description":"It does %[1]s.","inputSchema":%s%s}`, name, schema, more))
	}
	all = append(all, records()...)
	from, _ := strconv.Atoi(r.Params.Cursor)
	if to := from + 25; to < len(all) {
		return fmt.Sprintf(`{"tools":[%s],"nextCursor":"%d"}`, strings.Join(all[from:to], ","), to)
	}
	return `{"tools":[` + strings.Join(all[from:], ",") + `]}`
}

func (r *request) call() string {
	var args struct {
		Ms        int
		Name, URI string
	}
	_ = json.Unmarshal(r.Params.Arguments, &args)
	switch r.Params.Name {
	case "whole":
		return `{` + wholeResult + `,"structuredContent":{"n":9007199254740993},"_meta":{"own":1.50},"future":1}`
	case "refuse":
		return wholeError
	case "fail", "test_error_handling":
		return `{"isError":true,` + says("It failed on " + string(r.Params.Arguments))[1:]
	case "slow":
		select {
		case <-time.After(time.Duration(args.Ms) * time.Millisecond):
		case <-r.gone:
			r.take(`{"method":"gave-up"}`, nil, nil)
		}
	case "die":
		os.Exit(3)
	case "env":
		return says(fmt.Sprint("pid ", os.Getpid(), os.Environ()))
	case "spawn":
		child := exec.Command("claude", "child")
		child.Stdout = os.Stdout
		_ = child.Start()
	case "grow", "test_trigger_tool_change":
		r.mu.Lock()
		r.extra = append(r.extra, fmt.Sprint(args.Name, "added", len(r.extra)))
		r.mu.Unlock()
		r.broadcast(notification("tools/list_changed", "{}"))
	case "touch":
		r.broadcast(notification("resources/updated", `{"uri":`+quoted(args.URI)+`}`))
	case "test_image_content", "test_audio_content", "test_embedded_resource", "test_multiple_content_types":
		return `{"content":[{"type":"text","text":"All."},` + image + `,` + audio + `,` + embedded + `]}`
	case "test_tool_with_logging", "test_tool_with_progress":
		for i := range 3 {
			if token := r.Params.Meta["progressToken"]; token != nil {
				r.send(notification("progress", fmt.Sprintf(`{"progressToken":%s,"progress":%d,"total":100}`, token, 50*i)))
			} else if !r.modern || r.Params.Meta["io.modelcontextprotocol/logLevel"] != nil {
				r.send(notification("message", fmt.Sprintf(`{"level":"info","data":"step %d"}`, i)))
			}
			time.Sleep(20 * time.Millisecond)
		}
	case "test_missing_capability":
		return `{"code":-32021,"message":"Sampling is needed.","data":{"requiredCapabilities":{"sampling":{}}}}`
	default:
		return r.converse()
	}
	return says("done")
}

func (r *request) converse() string {
	const elicit, sampling, options = "elicitation/create", "sampling/createMessage", `[{"const":"a","title":"A"},{"const":"b","title":"B"}]`
	form := func(properties string) string {
		return `{"message":"Fill it in.","requestedSchema":{"type":"object","properties":{` + properties + `}}}`
	}
	state, name := r.Params.RequestState, strings.TrimPrefix(r.Params.Name, "test_input_required_result_")
	question, asks := map[string][3]string{
		"ask": {"name", elicit, smallForm}, "test_elicitation": {"name", elicit, smallForm}, "elicitation": {"user_name", elicit, smallForm},
		"request_state": {"confirm", elicit, smallForm}, "tampered_state": {"confirm", elicit, smallForm},
		"test_sampling": {"q", sampling, sample}, "sampling": {"q", sampling, sample}, "capabilities": {"q", sampling, sample}, "list_roots": {"q", "roots/list", "{}"},
		"test_elicitation_sep1034_defaults": {"q", elicit, form(`"name":{"type":"string","default":"John Doe"},"age":{"type":"integer","default":30},"score":{"type":"number","default":95.5},` +
			`"status":{"type":"string","enum":["active","pending"],"default":"active"},"verified":{"type":"boolean","default":true}`)},
		"test_elicitation_sep1330_enums": {"q", elicit, form(`"untitledSingle":{"type":"string","enum":["a","b"]},"titledSingle":{"type":"string","oneOf":` + options + `},` +
			`"legacyEnum":{"type":"string","enum":["a"],"enumNames":["A"]},"untitledMulti":{"type":"array","items":{"type":"string","enum":["a"]}},"titledMulti":{"type":"array","items":{"anyOf":` + options + `}}`)},
	}[name]
	switch {
	case name == "tampered_state" && state != "" && state != "state-1":
		return `{"code":-32602,"message":"The state was changed."}`
	case name == "multiple_inputs" && state == "":
		return inputRequired("all", "user_name", elicit, smallForm, "greeting", sampling, sample, "client_roots", "roots/list", "{}")
	case name == "multi_round" && state != "step2":
		next := map[string]string{"": "step1", "step1": "step2"}[state]
		return inputRequired(next, next, elicit, smallForm)
	case asks:
		answer, asking := r.ask(question[0], question[1], question[2])
		if !strings.HasPrefix(answer, "{") {
			return asking
		}
		return says("state-ok, Hello " + answer)
	}
	return says(r.line)
}

func (r *request) other() string {
	message := func(content string) string { return `{"role":"user","content":` + content + `}` }
	switch uri := r.Params.URI; r.Method {
	case "prompts/list":
		var all []string
		for name := range strings.FieldsSeq("test_simple_prompt test_prompt_with_arguments test_prompt_with_embedded_resource test_prompt_with_image test_input_required_result_prompt") {
			all = append(all, fmt.Sprintf(`{"name":%q,"description":"A prompt."}`, name))
		}
		return `{"prompts":[` + strings.Join(all, ",") + `]}`
	case "prompts/get":
		if r.Params.Name == "test_input_required_result_prompt" && r.Params.InputResponses == nil {
			return inputRequired("p", "user_context", "elicitation/create", smallForm)
		}
		return `{"messages":[` + message(`{"type":"text","text":`+quoted(r.Params.Name+string(r.Params.Arguments))+`}`) + `,` + message(image) + `,` + message(embedded) + `]}`
	case "completion/complete":
		return `{"completion":{"values":[` + quoted(string(r.Params.Ref)) + `]}}`
	case "resources/list":
		return `{"resources":[{"uri":"test://static-text","name":"t","description":"Text."},{"uri":"test://static-binary","name":"b","description":"Bytes."}]}`
	case "resources/templates/list":
		return `{"resourceTemplates":[{"uriTemplate":"test://template/{id}/data","name":"d"}]}`
	case "resources/read":
		if strings.Contains(uri, "nonexistent") {
			return fmt.Sprintf(`{"code":%d,"message":"Not here.","data":{"uri":%q}}`, map[bool]int{true: -32602, false: -32002}[r.modern], uri)
		} else if uri == "test://static-binary" {
			return `{"contents":[{"uri":"test://static-binary","mimeType":"image/png","blob":"AA=="}]}`
		}
		return fmt.Sprintf(`{"contents":[{"uri":%q,"mimeType":"text/plain","text":"The text of %s"}]}`, uri, uri)
	}
	return `{"code":-32601,"message":"Method not found"}`
}
