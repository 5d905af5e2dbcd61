package api_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/testdata/support/expect"
)

func TestImagesAreSentUntilTheServerRefusesThem(t *testing.T) {
	const text = `{"type":"text","text":"Read it."}]`
	for name, want := range map[string]string{
		"anthropic": `[{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"/9g="}},` + text,
		"openai":    `[{"type":"image_url","image_url":{"url":"data:image/jpeg;base64,/9g="}},` + text,
	} {
		for _, refusal := range []response{
			reply(400, `{"error":{"message":"this model does not support image input"}}`),
			reply(400, `{"object":"error","message":"tiny is not a multimodal model"}`),
			reply(500, `{"error":{"message":"Unsupported content part type: image_url"}}`),
			reply(413, `too large`),
		} {
			synctest.Test(t, func(t *testing.T) {
				var bodies []string
				backend := services[name].serve(t, api.Options{}, func(_ *http.Request, body string) response {
					bodies = append(bodies, body)
					if strings.Contains(body, "/9g=") {
						return refusal
					}
					return services[name].answer(right, "")
				})
				r := request("sonnet", "Read it.")
				r.Images = [][]byte{{0xff, 0xd8}}
				got, err := backend.Complete(t.Context(), r)
				expect.NoError(t, err)
				expect.Equal(t, "the answer", string(got.Answer), right)
				expect.Has(t, bodies[0], want)
				expect.Has(t, bodies[len(bodies)-1], `"content":"Read it."`)

				bodies = nil
				_, err = backend.Complete(t.Context(), r)
				expect.NoError(t, err)
				expect.Equal(t, "the requests once that is known", len(bodies), 1)
			})
		}
	}
}
