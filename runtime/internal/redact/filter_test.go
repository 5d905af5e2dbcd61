package redact

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestAFilterFindsEachEscapingAndLeavesTheRest(t *testing.T) {
	f := NewFilter("Zx9/k+q 7&ä", "plainKey123", "postgres", "12345678")
	for given, want := range map[string]string{
		`{ "a" : "Zx9/k+q 7&ä", "n": 1.50 }`:             `{ "a" : "#", "n": 1.50 }`,
		`"Zx9\/k\u002Bq 7\u0026\u00e4"`:                  `"#"`,
		`"?k=Zx9%2Fk%2Bq+7%26%C3%A4&p=2"`:                `"?k=#&p=2"`,
		`"Zx9/k%252bq%25207%2526%25c3%25a4"`:             `"#"`,
		`"<a>Zx9&#x2F;k&#43;q 7&amp;ä</a>"`:              `"<a>#</a>"`,
		`"got {\"k\":\"Zx9\\/k+q 7\\u0026ä\"}"`:          `"got {\"k\":\"#\"}"`,
		`"{\"k\":\"\\u0070lainKey123\",\"n\":12345678}"`: `"{\"k\":\"#\",\"n\":\"#\"}"`,
		`{"plainKey123":"cGxhaW5LZXkxMjM="}`:             `{"#":"#="}`,
		`{"blob":"AHBsYWluS2V5MTIz"}`:                    `{"blob":"AFtSRURBQ1RFRF0="}`,
		`{"postgres":["postgresql","a%3Apostgres"]}`:     `{"postgres":["postgresql","a%3A#"]}`,
		`{"next":"P2s9cGxhaW5LZXkxMjMmcD0y"}`:            `{"next":"P2s9#mcD0y"}`,
		`{"next":"az1wbGFpbktleTEyMyZwPTI="}`:            `{"next":"az1w#MyZwPTI="}`,
		`{"data":"AHBsYWluS2V5MTIz"}`:                    `{"data":"AFtSRURBQ1RFRF0="}`,
		`[12345678.5,0.12345678]`:                        `[12345678.5,0.12345678]`,
		`[912345678,"\ud83d \u0041"]`:                    `[912345678,"\ud83d \u0041"]`,
	} {
		if got := string(f.JSON([]byte(given))); got != strings.ReplaceAll(want, "#", Mask) {
			t.Errorf("%s became %s", given, got)
		}
	}
}

func TestWhichSettingsAreCredentials(t *testing.T) {
	const random = "q7Hx2mP9vLk3"
	for _, c := range []struct{ variable, key, value, want string }{
		{"GITHUB_TOKEN", "0", "plain-words", "plain-words"},
		{"K", "X-Api-Key", "plain-words", "plain-words"},
		{"K", "base_url", random, random},
		{"K", "Authorization", "Basic bWU6aHVudGVy", "hunter"},
		{"K", "Cookie", "theme=dark; sid=" + random, random},
		{"DATABASE_URL", "0", "postgres://app:p%40ss@db/x", "p@ss"},
		{"HOOK_URL", "url", "https://example.com/hooks/" + random + random, random + random},
		{"FLAGS", "0", "--verbose --api-key plain-words", "plain-words"},
		{"DATABASE_URL", "0", "mysql://app:p#ss/x@db/x", "p#ss/x"},
		{"SECRET_KEY_BASE", "0", "plain-words", "plain-words"},
		{"OAUTH_TOKEN_URL", "0", "https://example.com/token", ""},
		{"TOKEN_LIMIT", "0", "4096", ""},
		{"", "X-Shop-Access", random, random},
		{"", "base_url", "https://example.com/?appid=" + random, random},
		{"K", "X-Client", "qHxmPvLkRtYwZaBc", "qHxmPvLkRtYwZaBc"},
		{"K", "X-Client", "OurInternalBillingService", ""},
		{"", "base_url", "https://example.com/?key=name", ""},
		{"LLM", "0", "Llama3.1-8B-Instruct", ""},
		{"TEAM", "X-Team", "platform", ""},
		{"R", "R", "ap-southeast-2", ""},
		{"H", "base_url", "a1b2c3d4e5.execute-api.example.com", ""},
		{"API_URL", "base_url", "https://api.example.com/v1?format=json", ""},
		{"T", "X-Tenant-Id", "0b5c3d7e-1f2a-4b6c-8d9e-0a1b2c3d4e5f", ""},
		{"AUTH_MODE", "AUTH_MODE", "strict", ""},
		{"REQUIRE_AUTH", "0", "true", ""},
		{"JIRA_PROJECT_KEY", "0", "DOCS", ""},
		{"PWD", "0", t.TempDir(), ""},
	} {
		got := InVariable(c.variable, c.key, c.value)
		if c.want == "" && len(got) > 0 || c.want != "" && !slices.Contains(got, c.want) {
			t.Errorf("%s=%s under %s has %q", c.variable, c.value, c.key, got)
		}
	}
}

func TestALiteralWebhookIsASecret(t *testing.T) {
	const token = "q7Hx2mP9vLk3q7Hx2mP9vLk3"
	got := InSetting("", "https://example.com/0b5c3d7e-1f2a-4b6c-8d9e-0a1b2c3d4e5f/"+token)
	if !slices.Equal(got, []string{token}) {
		t.Error(got)
	}
}

func TestTheAuditMasksMarkupAndWebhooks(t *testing.T) {
	for _, given := range []string{
		`{"pin":"hunter2"}`, `{"passcode":"hunter2"}`, `"<a><password>hunter2</password></a>"`,
		`"https://hooks.example.com/services/T000/B000/hunter2hunter2"`,
	} {
		if got, _ := (Secrets{}).JSON([]byte(given), nil); strings.Contains(got, "hunter2") {
			t.Error(got)
		}
	}
}

func TestAnApproverSeesSettingsThatArePartlyNamedPassword(t *testing.T) {
	const given = `{"require_password":"no","reset_password":"all users","admin_password":"false"}`
	if got, _ := (Secrets{}).ForApprover([]byte(given), nil); got != given {
		t.Error(got)
	}
}

func FuzzAFilteredReplyIsJSONWithoutTheSecret(f *testing.F) {
	f.Add(`{"a":"{\"b\":\"`, `\"}","blob":"AA=="}`)
	const secret = "Zq7/hunter2Xw9"
	filter := NewFilter(secret)
	f.Fuzz(func(t *testing.T, before, after string) {
		reply := []byte(before + secret + after)
		got := filter.JSON(reply)
		if json.Valid(reply) && (!json.Valid(got) || strings.Contains(string(got), secret)) {
			t.Errorf("%s became %s", reply, got)
		}
	})
}
