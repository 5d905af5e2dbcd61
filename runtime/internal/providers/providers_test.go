package providers

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/settings"
)

func TestEachTypeHasAFieldForEachKeyOfItsSchema(t *testing.T) {
	for _, k := range kinds {
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(k.New()).Elem()) {
			if key := field.Tag.Get("json"); key != "" {
				fields = append(fields, key)
			}
		}
		keys := slices.DeleteFunc(k.Schema().Names(), func(key string) bool { return key == "grants" }) // the gateway's
		slices.Sort(fields)
		slices.Sort(keys)
		if !slices.Equal(fields, keys) {
			t.Errorf("%s has the fields %q and the keys %q", k.Name, fields, keys)
		}
		if k.Schema().Description() == "" {
			t.Errorf("the schema of %s has no description, and so no section in the manual", k.Name)
		}
	}
}

// An approval that an earlier release stored must still match.
func TestDestinationsKeepTheirStoredHashes(t *testing.T) {
	cases := []struct{ typeName, config, want string }{
		{"custom", `{}`, "37d8f2141efafbe6"},
		{"commands", `{"defs":["a"]}`, "9e971d25caf309bd"},
		{"mcp", `{"transport":"stdio","command":"a<b","args":["-x"],"cwd":"d",
			"env":{"B":"1","A":"2"},"inheritEnv":true}`, "7e99304481460d12"},
		{"mcp", `{"transport":"http","url":"https://a.example","headers":{"X":"y"},
			"auth":{"type":"bearer","token_env":"T"}}`, "86674203288fdee4"},
		{"openapi", `{"spec_url":"api.yaml","base_url":"https://a.example"}`, "088123178dfd9fb8"},
		{"graphql", `{"endpoint":"https://a.example","expose":"raw"}`, "e5bcbd23c9b0d7cf"},
		{"http", `{"base_url":"https://a.example",
			"endpoints":[{"name":"t","description":"d","path":"/t","input":{"type":"object"}}]}`, "3c57592659e5857d"},
		{"sandbox", `{"allow_commands":["ls"],"readOnlyPaths":["/opt"]}`, "c18080286db0ab18"},
	}
	for _, c := range cases {
		s, err := Decode(c.typeName, []byte(c.config))
		if err != nil {
			t.Fatal(err)
		}
		if got := HashDestination(c.typeName, s.Destination("t")); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %s: got %s, want %s...", c.typeName, c.config, got, c.want)
		}
	}
}

func TestFaultsOfSettings(t *testing.T) {
	cases := []struct{ typeName, config, want string }{
		{"mcp", ``, "p: it has no transport; add one"},
		{"mcp", `{"transport":"sse"}`, "p: it has no url; add one"},
		{"mcp", `{"transport":"stdio"}`, "p: it has no command; add one"},
		{"mcp", `{"comand":"a"}`, `p: its settings do not fit the type mcp: json: unknown field "comand"`},
		{"graphql", `{"endpoint":"a.example"}`, "p.endpoint: this must be a URL that starts with https:// or http://"},
		{"graphql", `{"endpoint":"https://a.example","auth":{"type":"bearer"}}`, "p.auth: it has no token_env; add one"},
		{"http", `{"base_url":"https://a.example","endpoints":[]}`, "p: it has no endpoints; add one"},
		{"http", `{"base_url":"https://a.example","endpoints":[{"name":"a b","path":"/"}]}`,
			"p.endpoints.0.name: an endpoint's name has letters, digits, - and _"},
	}
	for _, c := range cases {
		var faults settings.Faults
		Check(&faults, "p", c.typeName, []byte(c.config))
		if len(faults) != 1 || faults[0].Path+": "+faults[0].Message != c.want {
			t.Errorf("%s %s: got %v, want %s", c.typeName, c.config, faults, c.want)
		}
	}
}

func TestASandboxsCallMayOutlastItsRun(t *testing.T) {
	if got := CallTimeout("sandbox", nil); got != 90*time.Second {
		t.Errorf("a sandbox has %s", got)
	}
	if got := CallTimeout("mcp", nil); got != time.Minute {
		t.Errorf("an MCP server has %s", got)
	}
}
