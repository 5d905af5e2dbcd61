package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

func compile(text string, use Use) (*Compiled, compiler.Diagnostics) {
	return Compile(compiler.File{Path: "c.json", Data: []byte(text)}, use)
}

func TestAnyUseKnowsEveryTopLevelKey(t *testing.T) {
	own, all := ownSchema().Names(), Schema().Names()
	if !slices.Equal(own, all) {
		t.Errorf("schema.json has %q, and the whole schema %q", own, all)
	}
}

func TestEveryKeyIsDescribed(t *testing.T) {
	var walk func(path string, s *schema.Schema)
	walk = func(path string, s *schema.Schema) {
		for _, p := range s.Properties() {
			if p.Schema.Description() == "" {
				t.Errorf("%s%s has no description", path, p.Name)
			}
			walk(path+p.Name+".", entryOf(p.Schema))
		}
		for _, v := range variantsOf(s) {
			walk(path, v.schema)
		}
	}
	walk("", Schema())
}

// The reader holds a key to one shape, whatever the provider's type.
func TestAKeyHasOneShapeInAllProviderTypes(t *testing.T) {
	shapes := map[string]string{}
	for _, v := range variantsOf(entryOf(Schema().Property("providers"))) {
		for _, key := range v.schema.Names() {
			shape := string(shapeOf(v.schema.Property(key)).JSON())
			if other, shared := shapes[key]; shared && other != shape {
				t.Errorf("%s is %s in the type %s, and %s in another; rename it", key, shape, v.values[0], other)
			}
			shapes[key] = shape
		}
	}
}

func TestTheSchemaHasTheRuntimesDefault(t *testing.T) {
	got := ownSchema().Property("model").Property("maxCalls").Keyword("default")
	if got != runtime.DefaultModelCalls {
		t.Errorf("model.maxCalls has the default %v", got)
	}
}

// An editor applies the schema as any validator does, and must come to the same verdict.
func TestTheReaderAndAnEditorAgree(t *testing.T) {
	validators := jsonschema.NewCompiler()
	if err := validators.AddResource("config.json", value.Plain(Schema().Doc())); err != nil {
		t.Fatal(err)
	}
	editor, err := validators.Compile("config.json")
	if err != nil {
		t.Fatal(err)
	}
	cases := []struct{ provider, want string }{
		{`"name": "a_b", "type": "mcp", "transport": "http", "url": "https://a.example", "auth": {"type": "none"}`, ""},
		{`"name": "a", "type": "commands", "defs": ["d"], "approve": "admin"`, ""},
		{`"name": "a", "type": "mcp", "transport": "http"`, "1:16 missing-key providers.0: it has no url; add one"},
		{`"url": "https://a.example", "name": "a", "type": "custom"`,
			"1:17 misplaced-key providers.0.url: this key is not one of the type custom; remove it"},
		{`"name": "a__b", "type": "custom"`, "1:17 invalid-name providers.0.name: " +
			"a provider's name has letters, digits, - and _, starts with a letter or digit, and has no __"},
		{`"auth": {"type": "bearer", "token_env": "s-1"}, "name": "a", "type": "graphql", "endpoint": "https://a.example"`,
			"1:57 bad-value providers.0.auth.token_env: " +
				"this must be the name of an environment variable, and not the secret itself"},
	}
	for _, c := range cases {
		text := `{"providers": [{` + c.provider + `}]}`
		_, diags := compile(text, ForProviders)
		got := ""
		for _, d := range diags {
			got += fmt.Sprintf("%d:%d %s %s", d.Line, d.Column, d.Code, d.Message)
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.provider, got, c.want)
		}
		parsed, _ := value.Parse([]byte(text))
		if err := editor.Validate(value.Plain(parsed)); (err == nil) != (c.want == "") {
			t.Errorf("%s: an editor says %v", c.provider, err)
		}
	}
}

func TestPathsStartFromTheConfigsFolder(t *testing.T) {
	c, diags := compile(`{"server": {"tls": {"certFile": "cert", "keyFile": "key"}}, "providers": [
		{"name": "a", "type": "commands", "defs": ["defs"]},
		{"name": "b", "type": "openapi", "spec_url": "api"},
		{"name": "c", "type": "openapi", "spec_url": "https://a.example/api"}]}`, ForProviders)
	if c == nil {
		t.Fatal(diags)
	}
	var want []string
	for _, name := range []string{"c.lock", "cert", "key", "defs", "api"} {
		want = append(want, filepath.Join("team", name))
	}
	config := c.Config(filepath.Join("team", "c.json"))
	if got := config.Files(); !slices.Equal(got, want) {
		t.Errorf("the files are %q", got)
	}
	if got := value.Shallow(config.Providers[1].Settings).Text("spec_url"); got != want[4] {
		t.Errorf("spec_url is %q", got)
	}
}
