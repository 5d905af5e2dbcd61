package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/testdata/support/expect"
)

func sampled() model.Request {
	r := request("m", "p")
	r.Sampling = registry.Sampling{Temperature: new(0.0), Seed: new(int64(7)), Effort: "low"}
	return r
}

func settingsIn(body string) string {
	sent := object(body)
	effort := sent.Text("reasoning_effort") + sent.Object("output_config").Text("effort")
	return fmt.Sprint(sent.Get("temperature"), " ", sent.Get("seed"), " ", effort)
}

func TestAPreviewIsWhatIsSent(t *testing.T) {
	for name, want := range map[string]string{"openai": "0 7 low", "anthropic": "0 <nil> low"} {
		synctest.Test(t, func(t *testing.T) {
			var sent string
			s := services[name]
			backend := s.serve(t, api.Options{}, func(_ *http.Request, body string) response {
				sent = body
				return s.answer(right, "")
			})
			_, err := backend.Complete(t.Context(), sampled())
			expect.NoError(t, err)
			expect.Equal(t, name+"'s settings", settingsIn(sent), want)
			expect.Equal(t, name+"'s preview", string(backend.(model.Previewer).Preview(sampled())), sent)
		})
	}
}

func TestASettingThatIsRefusedIsLeftOutFromThenOn(t *testing.T) {
	for name, kept := range map[string]string{"openai": "<nil> 7 low", "anthropic": "<nil> <nil> low"} {
		synctest.Test(t, func(t *testing.T) {
			var sent []string
			s := services[name]
			backend := s.serve(t, api.Options{}, func(_ *http.Request, body string) response {
				sent = append(sent, body)
				if strings.Contains(body, `"temperature"`) {
					return reply(400, fmt.Sprintf(s.failure, "invalid_request_error", "temperature is deprecated here"))
				}
				return s.answer(right, "")
			})
			for range 2 {
				_, err := backend.Complete(t.Context(), sampled())
				expect.NoError(t, err)
			}
			expect.Equal(t, name+"'s requests", len(sent), 3)
			expect.Equal(t, name+"'s settings", settingsIn(sent[2]), kept)
			expect.Has(t, sent[2], `"json_schema"`)
		})
	}
}
