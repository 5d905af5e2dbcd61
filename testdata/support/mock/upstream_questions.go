package mock

import (
	"fmt"
	"strings"
)

// NameForm is what the tool ask puts to a person.
const NameForm = `{"message":"Name?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}}`

// Question is a request from an upstream to its client.
type Question struct{ key, method, params string }

func askName(key string) Question { return Question{key, "elicitation/create", NameForm} }

func askRoots(key string) Question { return Question{key, "roots/list", "{}"} }

func askModel(key string) Question {
	const params = `{"messages":[{"role":"user","content":{"type":"text","text":"Hi"}}],"maxTokens":9}`
	return Question{key, "sampling/createMessage", params}
}

func askForm(properties ...string) Question {
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + "}}"
	return Question{"q", "elicitation/create", `{"message":"Fill it in.","requestedSchema":` + schema + "}"}
}

const titledOptions = `[{"const":"a","title":"A"},{"const":"b","title":"B"}]`

// questionOf has the tools that put one question, without the prefix test_input_required_result_.
var questionOf = map[string]Question{
	"ask":              askName("name"),
	"test_elicitation": askName("name"),
	"elicitation":      askName("user_name"),
	"request_state":    askName("confirm"),
	"tampered_state":   askName("confirm"),
	"test_sampling":    askModel("q"),
	"sampling":         askModel("q"),
	"capabilities":     askModel("q"),
	"list_roots":       askRoots("q"),
	"test_elicitation_sep1034_defaults": askForm(
		`"name":{"type":"string","default":"John Doe"}`,
		`"age":{"type":"integer","default":30}`,
		`"score":{"type":"number","default":95.5}`,
		`"status":{"type":"string","enum":["active","pending"],"default":"active"}`,
		`"verified":{"type":"boolean","default":true}`,
	),
	"test_elicitation_sep1330_enums": askForm(
		`"untitledSingle":{"type":"string","enum":["a","b"]}`,
		`"titledSingle":{"type":"string","oneOf":`+titledOptions+"}",
		`"legacyEnum":{"type":"string","enum":["a"],"enumNames":["A"]}`,
		`"untitledMulti":{"type":"array","items":{"type":"string","enum":["a"]}}`,
		`"titledMulti":{"type":"array","items":{"anyOf":`+titledOptions+"}}",
	),
}

// InputRequired returns the result with which a stateless server asks to be called again, with answers.
func InputRequired(state string, questions ...Question) string {
	var members []string
	for _, q := range questions {
		members = append(members, fmt.Sprintf(`%q:{"method":%q,"params":%s}`, q.key, q.method, q.params))
	}
	const format = `{"resultType":"input_required","requestState":%q,"inputRequests":{%s}}`
	return fmt.Sprintf(format, state, strings.Join(members, ","))
}

func (r *request) converse() string {
	state := r.Params.RequestState
	name := strings.TrimPrefix(r.Params.Name, "test_input_required_result_")
	question, asks := questionOf[name]
	switch {
	case name == "tampered_state" && state != "" && state != "state-1":
		return `{"code":-32602,"message":"The state was changed."}`
	case name == "multiple_inputs" && state == "":
		return InputRequired("all", askName("user_name"), askModel("greeting"), askRoots("client_roots"))
	case name == "multi_round" && state == "":
		return InputRequired("step1", askName("step1"))
	case name == "multi_round" && state != "step2":
		return InputRequired("step2", askName("step2"))
	case !asks:
		return Says(r.line)
	case !r.modern:
		return Says("state-ok, Hello " + r.askInSession(question))
	}
	if answer := string(r.Params.InputResponses[question.key]); strings.HasPrefix(answer, "{") {
		return Says("state-ok, Hello " + answer)
	}
	return InputRequired("state-1", question)
}

// askInSession returns the client's result or error.
func (r *request) askInSession(q Question) string {
	answer := make(chan string, 1)
	r.mu.Lock()
	id := fmt.Sprintf(`"q%d"`, len(r.questions))
	r.questions[id] = answer
	r.mu.Unlock()
	r.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, q.method, q.params))
	return <-answer
}
