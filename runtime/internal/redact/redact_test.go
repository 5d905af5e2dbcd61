package redact

import (
	"crypto/sha256"
	"strings"
	"testing"
)

func TestSecretNamesMatchByWholeWord(t *testing.T) {
	const secret = `password dbPassword api_key api-key apikey X-API-Key APIKey accessToken ACCESS_TOKEN Authorization
		auth credentials private_key bearer client.secret secretkey SECRETACCESSKEY authkey passwordhash oauth_tokens tokens`
	for name := range strings.FieldsSeq(secret) {
		if !IsSecretName(name) {
			t.Errorf("%s names a secret", name)
		}
	}
	for name := range strings.FieldsSeq("author authority max_tokens tokenizer key keyword secretary") {
		if IsSecretName(name) {
			t.Errorf("%s names no secret", name)
		}
	}
}

func TestSecretsAreMaskedAtAnyDepthAndBeforeTheCut(t *testing.T) {
	secrets := Secrets{}.With("hunter-two")
	const given = `{"a":[{"token":{"b":"deep-secret"}}],"SSN":1,"n":9007199254740993,"note":"hunter\u002dtwo"}`
	got, hidden := secrets.JSON([]byte(given), []string{"ssn"})
	if got != `{"a":[{"token":"[REDACTED]"}],"SSN":"[REDACTED]","n":9007199254740993,"note":"[REDACTED]"}` {
		t.Error(got)
	}
	if repeated := secrets.With(hidden...).Text("it was deep-secret"); repeated != "it was "+Mask {
		t.Error(repeated)
	}
	start := strings.Repeat("x", 4090)
	if end := strings.TrimPrefix(secrets.Text(start+"hunter-two and more"), start); end != `[REDAC..."[TRUNCATED]"` {
		t.Errorf("it ends in %s", end)
	}
}

func TestEscapedSecretsAndSchemes(t *testing.T) {
	secrets := Secrets{}.With("Zx9&kq77", "pässword")
	got := secrets.Text(`Zx9\u0026kq77 p\u00e4ssword Authorization: token abcdef123456 end`)
	if got != "[REDACTED] [REDACTED] Authorization: [REDACTED] end" {
		t.Error(got)
	}
}

func TestOutputKeepsCodeAndLines(t *testing.T) {
	const code = "token := parse(r)\nif password == other {\n\tauth: cfg.Auth,\n" +
		"ok  \texample.com/auth\t0.01s\nmax_tokens=4096"
	var given, want string
	for _, c := range []struct{ given, want string }{
		{code, code},
		{"DB_PASSWORD=hunter", "DB_PASSWORD=#"},
		{`STRIPE_KEY="abc def"`, `STRIPE_KEY="#"`},
		{`"api_key": "abcdef",`, `"api_key": "#",`},
		{"  secret: s3cr3tvalue", "  secret: #"},
		{"run --token abcdef", "run --token #"},
		{"curl -u me:abc", "curl -u me:#"},
		{"mysql -pabc", "mysql -p#"},
		{"DB_PASS=abcd", "DB_PASS=#"},
		{"-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----", "#\n\n"},
	} {
		given += c.given + "\n"
		want += strings.ReplaceAll(c.want, "#", Mask) + "\n"
	}
	if got := (Secrets{}).Output(given + "end"); got != want+"end" {
		t.Error(got)
	}
}

func TestEverydayFormsOfSecrets(t *testing.T) {
	secrets := Secrets{}.WithHashes(map[[sha256.Size]byte]bool{sha256.Sum256([]byte("chosen-key")): true})
	for _, form := range []string{
		`{"pwd":"@"}`, `{"db_pass":"@"}`, `{"encryption_key":"@"}`, `{"sshKey":"@"}`,
		`{"Ocp-Apim-Subscription-Key":"@"}`,
		`{"stripe_key":"@Zx81k2"}`, `[{"name":"DB_PASSWORD","value":"@"}]`, `{"Value":"@","Key":"Authorization"}`,
		`[["X-Api-Key","@"]]`, `["mysql","--password","@"]`, `["mysql","-h","db","-p@"]`,
		`["curl","-s","-u","admin:@"]`,
		`["docker","login","-u","me","-p","@"]`, `"Server=db;Uid=a;Pwd=@;"`, `"AccountName=a;AccountKey=@"`,
		`"https://f.example/a?X-Amz-Signature=@"`, `"https://f.example/a?sv=1&sig=@"`, `"curl -u admin:@ example.com"`,
		`"mysql -uroot -p@"`, `"sshpass -p @ ssh db"`, `"redis-cli -h db -a @"`, `"ALTER USER a PASSWORD '@'"`,
		`"create user a identified by '@'"`, `"- name: API_TOKEN\n  value: @"`, `"{\"name\":\"pwd\",\"value\":\"@\"}"`,
		`"use_cnd_@abcdefghijklmnopqrst"`, `"my key is chosen-key."`, `"KEY=chosen-key"`,
	} {
		data := []byte(strings.ReplaceAll(form, "@", "madeup"))
		got, _ := secrets.JSON(data, nil)
		if strings.Contains(got, "madeup") || strings.Contains(got, "chosen") || got != secrets.Whole(data, nil) {
			t.Errorf("%s is kept as %s", form, got)
		}
	}
	for _, ordinary := range []string{
		`{"require_auth":false,"pass_rate":0.5,"issue_key":"AB-12","key":"colour","signature":"Yours, Ada"}`,
		`{"name":"colour","value":"red"}`, `["ssh","-p","22","db"]`, `["mysql","-h","db","--password","--batch"]`,
		`"sort -u a.txt; mkdir -p out"`, `{"a":{},"b":[],"c":[[1],{"d":null}]}`,
	} {
		if got, _ := secrets.JSON([]byte(ordinary), nil); got != ordinary {
			t.Errorf("%s is kept as %s", ordinary, got)
		}
	}
}

func TestAnApproverSeesAllButSureCredentials(t *testing.T) {
	show := func(data string) string {
		shown, _ := Secrets{}.With("configured1", "configured2").ForApprover([]byte(data), []string{"ssn"})
		return shown
	}
	const deciding = `{"secret_id":"prod/master","token":"USDC","auth":{"role":"superuser"},"reset_password":true,` +
		`"bucket":"sk-production-database","run":"x://a:;reboot;@ token=$(reboot)","args":["--password","/"]}`
	if got := show(deciding); got != deciding {
		t.Errorf("it is shown as %s", got)
	}
	for _, form := range []string{
		`{"password":"madeup#"}`, `{"ssn":{"a":"madeup#"}}`, `"configured#"`, `"Bearer madeup0x1y2z#"`,
		`"postgres://app:madeup#@db/x"`, `"ghp_madeup0123456789abcdef#"`,
	} {
		one, other := show(strings.ReplaceAll(form, "#", "1")), show(strings.ReplaceAll(form, "#", "2"))
		if one == other || strings.Contains(one, "madeup") || strings.Contains(one, "configured") {
			t.Errorf("%s is shown as %s and %s", form, one, other)
		}
	}
}
