package claude

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/model"
)

func TestRecordedEnvelopes(t *testing.T) {
	read := func(name string) (model.Reply, error) {
		data, err := os.ReadFile("../../../testdata/envelopes/envelope-" + name + ".json")
		if err != nil {
			t.Fatal(err)
		}
		return (login{}).readEnvelope("", data, nil, nil)
	}
	for _, name := range []string{"success", "text-only"} {
		if reply, err := read(name); err != nil || len(reply.Answer) == 0 || *reply.CostUSD <= 0 {
			t.Errorf("%s: %+v, %v", name, reply, err)
		}
	}
	for name, want := range map[string]model.Fault{
		"api-400":        model.BadRequest,
		"api-401":        model.Unavailable,
		"api-404":        model.BadRequest,
		"api-429":        model.Transient,
		"api-500":        model.Transient,
		"api-529":        model.Transient,
		"budget":         model.BadRequest,
		"max-tokens":     model.BadAnswer,
		"not-logged-in":  model.Unavailable,
		"refusal":        model.BadRequest,
		"schema-retries": model.BadAnswer,
	} {
		var failure *model.Error
		if reply, err := read(name); !errors.As(err, &failure) || failure.Fault != want || reply.Answer != nil {
			t.Errorf("%s: %#v, want fault %d", name, err, want)
		}
	}
}

func TestAKeyInAnErrorIsHidden(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "sk-made-up-key")
	_, err := login{}.readEnvelope("", nil, []byte("bad key sk-made-up-key"), nil)
	if !strings.HasSuffix(err.Error(), "bad key $ANTHROPIC_API_KEY") {
		t.Error(err)
	}
}

func TestAnotherServersModelBehindClaudeCode(t *testing.T) {
	const envelope = `{"type":"result","result":"{}","total_cost_usd":0.01,
		"modelUsage":{"qwen3":{"inputTokens":2050,"outputTokens":50,"costBasis":"unknown"}}}`
	reply, err := login{}.readEnvelope("Short.", []byte(envelope), nil, nil)
	if err != nil || reply.CostUSD != nil || reply.Tokens != 2100 {
		t.Errorf("a guessed price should be unknown: %+v, %v", reply, err)
	}
	reply, err = login{}.readEnvelope(strings.Repeat("word ", 5000), []byte(envelope), nil, nil)
	if reply.Answer != nil || !strings.Contains(err.Error(), "cut the prompt to 2050 tokens") {
		t.Errorf("%+v, %v", reply, err)
	}
}
