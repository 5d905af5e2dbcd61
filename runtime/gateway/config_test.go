package gateway

import (
	"encoding/json"
	"slices"
	"testing"
	"time"
)

func readProvider(t *testing.T, text string) ProviderConfig {
	t.Helper()
	var p ProviderConfig
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestOnlyAChangeOfMeaningMakesAnotherSource(t *testing.T) {
	running := readProvider(t, `{"type": "mcp", "command": "a", "args": ["b"]}`).Source
	cases := []struct {
		provider string
		same     bool
	}{
		{`{"args": ["b"], "command": "a", "type": "mcp", "inheritEnv": false}`, true},
		{`{"type": "mcp", "command": "a", "args": ["b"], "allow_tools": ["c"], "callTimeoutMs": 1}`, true},
		{`{"type": "mcp", "command": "a", "args": ["c"]}`, false},
		{`{"type": "mcp", "command": "a", "args": ["b"], "reconnect": {"maxAttempts": 1}}`, false},
	}
	for _, c := range cases {
		if got := readProvider(t, c.provider).equal(running); got != c.same {
			t.Errorf("%s: equal is %t", c.provider, got)
		}
	}
}

func TestWhatTheGatewayAsksOfEachType(t *testing.T) {
	cases := []struct {
		provider             string
		readsFiles, pinnable bool
		timeout              time.Duration
	}{
		{`{"type": "commands", "grants": {"a": ["b__c"]}}`, true, false, 0},
		{`{"type": "openapi", "spec_url": "api.yaml"}`, true, true, time.Minute},
		{`{"type": "openapi", "spec_url": "https://a.example", "callTimeoutMs": 5000}`, false, true, 5 * time.Second},
		{`{"type": "sandbox", "timeoutSeconds": 60}`, false, false, 2 * time.Minute},
		{`{"type": "custom"}`, false, true, time.Minute},
	}
	for _, c := range cases {
		p := readProvider(t, c.provider)
		if p.readsFiles() != c.readsFiles || p.Pinnable() != c.pinnable || p.timeout() != c.timeout {
			t.Errorf("%s: got %t, %t, %s", c.provider, p.readsFiles(), p.Pinnable(), p.timeout())
		}
	}
}

func TestAGoProgramsConfigGetsTheSchemasDefaultsAndRules(t *testing.T) {
	c := Config{Providers: []ProviderConfig{
		{Name: "own", Source: Source{Type: "custom"}},
		{Name: "remote", Source: Source{Type: "mcp", Settings: []byte(`{"transport": "http"}`)}},
	}}
	want := []Fault{{Path: "providers.1", Code: "missing-key", Message: "it has no url; add one"}}
	if got := c.Faults(false); !slices.Equal(got, want) {
		t.Errorf("the faults are %v", got)
	}
	filled := c.withDefaults()
	if *filled.Server.Port != 18080 || filled.Providers[0].Reconnect.MaxDelayMs != 30_000 {
		t.Errorf("the defaults are %+v", filled)
	}
	if got := c.Providers[0].patience(); got != 15*time.Second {
		t.Errorf("the time to list is %s", got)
	}
}

func TestTheCredentialsOfEachPlace(t *testing.T) {
	t.Setenv("UPSTREAM", "from-auth")
	p := readProvider(t, `{"type": "mcp", "url": "https://app:from-url@a.example", "args": ["--password", "from-args"],
		"env": {"API_TOKEN": "from-env", "MODE": "plain"}, "headers": {"X-Api-Key": "from-header"},
		"auth": {"type": "bearer", "token_env": "UPSTREAM"}}`)
	found := credentialsOf(Config{Providers: []ProviderConfig{p}})
	for _, secret := range []string{"from-auth", "from-url", "from-args", "from-env", "from-header"} {
		if !slices.Contains(found, secret) {
			t.Errorf("%s is not among %q", secret, found)
		}
	}
	if slices.Contains(found, "plain") {
		t.Error("an ordinary variable counts as a secret")
	}
}
