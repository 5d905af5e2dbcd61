//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/providertest"
)

func TestAJobStaysWithinWhatIsAllowed(t *testing.T) {
	s := sandbox{config: &config{Programs: []string{"ls"}, TimeoutSeconds: 30}}
	paths := map[string]string{"ls": "/bin/ls"}
	cases := []struct{ arguments, want string }{
		{`{"command": ["sh"]}`, `"sh" is not an allowed program; command is a list that starts with one of: ls`},
		{`{"command": ["ls"], "workdir": ".."}`, "workdir must be within /work"},
		{`{"command": ["ls"], "environment": {"LD_A": ""}}`, `environment cannot set "LD_A"`},
	}
	for _, c := range cases {
		if _, err := s.job(constant(c.arguments), paths); err == nil || err.Error() != c.want {
			t.Errorf("%s: got %v, want %s", c.arguments, err, c.want)
		}
	}
	j, err := s.job(constant(`{"command": ["ls", "-l"], "workdir": "a", "timeoutSeconds": 99}`), paths)
	if err != nil || !slices.Equal(j.command, []string{"/bin/ls", "-l"}) {
		t.Fatalf("got %q, %v", j.command, err)
	}
	if j.workdir != "/work/a" || j.time != 30*time.Second {
		t.Errorf("it runs in %s for %s", j.workdir, j.time)
	}
}

func TestTheGatewaysFilesAreHiddenInAShownFolder(t *testing.T) {
	shown, _ := filepath.EvalSymlinks(t.TempDir())
	private := []string{shown + "/home/ledger", shown + "/home", shown + "/key"}
	if err := os.MkdirAll(private[0], 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(private[2], nil, 0o600); err != nil {
		t.Fatal(err)
	}
	want := []string{"--tmpfs", "/opt/home", "--remount-ro", "/opt/home", "--ro-bind", os.DevNull, "/opt/key"}
	if got := (sandbox{private: private}).masks(shown, "/opt"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestARunGivesItsOutputUpToTheLimit(t *testing.T) {
	p, err := providertest.TryStart(t, Kind, `{"allow_commands": ["cat"], "maxResponseBytes": 4}`)
	if err != nil {
		t.Skip("needs bubblewrap:", err)
	}
	const want = `{"exitCode":0,"stdout":"hi","stderr":""}`
	if got := p.Text("sandbox_exec", `{"command": ["cat"], "stdin": "hi"}`); got != want {
		t.Errorf("got %s", got)
	}
	ended := constant(p.Text("sandbox_exec", `{"command": ["cat"], "stdin": "too long"}`))
	if ended.Text("stdout") != "too " || ended.Text("limit") != "output" {
		t.Errorf("got %s", ended.JSON())
	}
}
