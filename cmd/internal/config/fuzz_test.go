package config

import (
	"testing"

	"github.com/conductor/conductor/compiler"
)

func FuzzAConfigIsReadOrDiagnosed(f *testing.F) {
	f.Add(`server: {port: "${NO_SUCH_PORT:-1}", allowedOrigins: ['*']}
users: [{name: a, apiKeyHashes: ["sha256:0"], groups: [g], expiresAt: 2027-03-05}]
groups: [{name: g, providers: [p], allow_tools: [a*]}]
model: {backend: openai, prices: {a: {input: 1, output: 2}}}
providers:
- {name: p, type: http, base_url: 'http://localhost', approve: {a: admin},
   auth: {type: bearer, token_env: T}, endpoints: [{name: a, path: '/{id}', input: {id: {type: string}}}]}
- {name: c, type: commands, grants: {a: [p__a]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, diags := Compile(compiler.File{Path: "c.yaml", Data: []byte(text)}, ForProviders)
		if (c == nil) != (diags.Errors() > 0) {
			t.Errorf("it gave %v, with %v", c, diags)
		}
	})
}
