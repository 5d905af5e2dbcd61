package redact

import (
	"crypto/sha256"
	"strings"
	"testing"
)

func TestSecretNamesMatchByWholeWord(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "password dbPassword api_key api-key apikey X-API-Key APIKey accessToken ACCESS_TOKEN Authorization auth credentials private_key bearer client.secret secretkey SECRETACCESSKEY authkey passwordhash oauth_tokens tokens",
		false: "author authority max_tokens tokenizer key keyword secretary",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsSecretName(name) != want {
				t.Errorf("%s should be %v", name, want)
			}
		}
	}
}

func TestSecretsAreMaskedAtAnyDepthAndBeforeTheCut(t *testing.T) {
	secrets := Secrets{}.With("hunter-two")
	got, hidden := secrets.JSON([]byte(`{"a":[{"token":{"b":"deep-secret"}}],"SSN":1,"n":9007199254740993,"note":"hunter\u002dtwo"}`), []string{"ssn"})
	if got != `{"a":[{"token":"[REDACTED]"}],"SSN":"[REDACTED]","n":9007199254740993,"note":"[REDACTED]"}` || strings.Contains(secrets.With(hidden...).Text("it was deep-secret"), "deep") {
		t.Errorf("got %s and %q", got, hidden)
	}
	if cut := secrets.Text(strings.Repeat("x", 4090) + "hunter-two and more"); strings.Contains(cut, "hunt") || !strings.Contains(cut, "TRUNCATED") {
		t.Errorf("it ends in %s", cut[4080:])
	}
}

func TestEscapedSecretsAndSchemes(t *testing.T) {
	got := Secrets{}.With("Zx9&kq77", "pässword").Text(`Zx9\u0026kq77 p\u00e4ssword Authorization: token abcdef123456 end`)
	if got != "[REDACTED] [REDACTED] Authorization: [REDACTED] end" {
		t.Error(got)
	}
}

func TestOutputKeepsCodeAndLines(t *testing.T) {
	const code = "token := parse(r)\nif password == other {\n\tauth: cfg.Auth,\nok  \texample.com/auth\t0.01s\nmax_tokens=4096\n"
	got := Secrets{}.Output(code + "DB_PASSWORD=hunter\nSTRIPE_KEY=\"abc def\"\n\"api_key\": \"abcdef\",\n  secret: s3cr3tvalue\nrun --token abcdef\ncurl -u me:abc\nmysql -pabc\nDB_PASS=abcd\n-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\nend")
	if want := code + strings.ReplaceAll("DB_PASSWORD=#\nSTRIPE_KEY=\"#\"\n\"api_key\": \"#\",\n  secret: #\nrun --token #\ncurl -u me:#\nmysql -p#\nDB_PASS=#\n#\n\n\nend", "#", Mask); got != want {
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
