package claude

import (
	"fmt"
	"testing"
)

func TestANumberIsNeverReturnedRounded(t *testing.T) {
	streamed := func(parts ...string) (lines string) {
		lines = `{"type":"stream_event","event":{"content_block":{"type":"tool_use"}}}` + "\n"
		for _, part := range parts {
			lines += fmt.Sprintf(`{"type":"stream_event","event":{"delta":{"partial_json":%q}}}`+"\n", part)
		}
		return lines
	}
	for _, c := range []struct{ stream, structured, want string }{
		{streamed(`{"n":90071992`, `54740993}`), `{"n":9007199254740992}`, `{"n":9007199254740993}`},
		{streamed(`{"n":"no"}`) + streamed(`{"n":0.12345678901234567891}`),
			`{"n":0.12345678901234568}`, `{"n":0.12345678901234567891}`},
		{streamed(`{"n":"12"}`), `{"n":12}`, `{"n":12}`},
		{streamed(`{"n":"9007199254740993"}`), `{"n":9007199254740992}`, ""},
		{"", `{"list":[{"n":-1e+21}]}`, ""},
		{"", `{"n":9007199254740991}`, `{"n":9007199254740991}`},
	} {
		stdout := c.stream + `{"type":"result","structured_output":` + c.structured + "}"
		reply, err := login{}.readEnvelope("", []byte(stdout), nil, nil)
		if string(reply.Answer) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %s, want %s: %v", c.structured, reply.Answer, c.want, err)
		}
	}
}
