package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhenSuccessShowsThatACommandPassed(t *testing.T) {
	shows := func(script string) bool {
		return slices.ContainsFunc(Parse(script, "/p"), func(c *Command) bool { return c.Line() == "go test ./a" && c.Sure })
	}
	for _, script := range []string{
		"go test ./a",
		`go  "test" './a' 2>&1`,
		"cd x && CGO_ENABLED=0 timeout -k 1 60 env A=1 go test ./a && echo ok",
		"ls; go test ./a",
		"cd x || exit; go test ./a",
		"bash -ec 'go test ./a; ls'",
		"go test ./a || exit 1",
		"time (go test ./a)",
		"set -euo pipefail\ngo test ./a | tail\necho done",
		"bash -c 'go test ./a'",
		"go test ./a || { echo no; exit 2; }",
		"go test \\\n ./a # a note",
		"sh <<E\ngo test ./a\nE",
	} {
		if !shows(script) {
			t.Errorf("the success of %q should show it", script)
		}
	}
	for _, script := range []string{
		"echo go test ./a",
		"# go test ./a",
		"cat <<E\ngo test ./a\nE",
		"go test ./a || true",
		"go test ./a; true",
		"go test ./a | tail",
		"true || go test ./a",
		"! go test ./a",
		"go test ./a &",
		"if false; then go test ./a; fi",
		"f() { go test ./a; }",
		"go() { :; }; go test ./a",
		"exit 0; go test ./a",
		"trap 'exit 0' EXIT; go test ./a",
		"echo $(go test ./a)",
		"set -e; go test ./a && echo ok; echo end",
		"set -e; set +e; go test ./a; true",
		"bash -c 'go test ./a || :'",
		"bash -n -c 'go test ./a'",
		"go test ./a || exit 0",
		"go test ./a || exit 256",
		"set -e; (go test ./a; echo) && echo ok",
		"set -e; { go test ./a; ls; } || exit 1",
		"go test ./a; exit; ls",
		"(set -o pipefail); go test ./a | cat",
		"go test ./a -run None",
		"command -v go test ./a",
		"go test ./a 'unclosed",
	} {
		if shows(script) {
			t.Errorf("the success of %q should not show it", script)
		}
	}
}

func TestWhatOnlyReads(t *testing.T) {
	mayChange := func(script string) bool {
		return slices.ContainsFunc(Parse(script, "/p"), func(c *Command) bool { return !c.Reads() || c.Writes() != nil })
	}
	for _, script := range []string{
		"ls -la | head; cat a 2>/dev/null",
		"git -C x --no-pager log --oneline | wc -l",
		"sed -n '1,5p;/a/,/b/p' a",
		"sed -e 's/a/b/g' a",
		"find . -name '*.go' | sort -u",
		"awk '$1 > 2 {print $2}' a",
		"for f in *.go; do wc -l \"$f\"; done",
		"LC_ALL=C grep -rn x . 2>&1",
		"git branch --show-current",
		"conductor why T1",
		"[[ -f a ]] && cat a",
		"sh -c 'ls'",
		"go list ./...",
		"find . | xargs grep x",
		"git log -S'FOO'",
	} {
		if mayChange(script) {
			t.Errorf("%q only reads", script)
		}
	}
	for _, script := range []string{
		"echo a > b",
		"cat a >> b",
		"> a",
		"{ ls; } &> a",
		"ls | tee a",
		"sed -i s/a/b/ a",
		"sed -ni p a",
		"sed --in-pl p a",
		"sed 'w b' a",
		"sed -n -e p -e 'w b' a",
		"sed 's/a/b/e' a",
		"find . -delete",
		"sort -o a a",
		`awk '{print > "b"}' a`,
		"git commit -m a",
		"git diff --output=a",
		"git -c alias.log=x log",
		"git branch -D a",
		"echo $(rm a)",
		"cat <(rm a)",
		"python3 -c 1",
		"./cat a",
		"$X a",
		"find . $X",
		"uniq a b",
		"PAGER=x git log",
		"export PATH=.; ls",
		"env -S 'rm a'",
		"xargs rm",
		"echo rm a | sh",
		"for f in a; do ls; done > a",
		"go env -w A=b",
		"go test ./...",
		"ls 'unclosed",
		"cat <<E\n$(rm a)\nE",
		"time -o a ls",
	} {
		if !mayChange(script) {
			t.Errorf("%q may change something", script)
		}
	}
}

func TestViewsAndWrites(t *testing.T) {
	for _, c := range []struct{ script, want string }{
		{"cd s && cat a ../b", "{/p/s/a 1 0 false false} {/p/b 1 0 false false}"},
		{"sed -n '3,9p' a", "{/p/a 3 9 false false}"},
		{"head -n 5 a", "{/p/a 1 5 false false}"},
		{"tail -3 a", "{/p/a -3 0 false false}"},
		{"nl -ba a | sed -n 2,4p", "{/p/a 2 4 false true}"},
		{"grep -n -A 2 x a | head", "{/p/a 0 0 true true}"},
		{"cat a | wc -l", ""},
		{"cat a > /dev/null", ""},
		{"grep -q x a", ""},
		{"echo cat a", ""},
		{"sed s/a/b/ a", ""},
		{"sed -i s/a/b/ a", "/p/a"},
		{"cp a b; mv c /d", "/p/b /p/c /d"},
		{"cd $X; echo > a", "?"},
		{"git stash", "?"},
		{"git checkout -b x", ""},
		{"perl -pi -e s/a/b/ a", "/p/a"},
		{"sed -i s/a/b/ *.none", "?"},
		{"sed -n '1p;4,5p' a", "{/p/a 1 1 false false} {/p/a 4 5 false false}"},
		{"python3 - <<E\nopen('a', 'w')\nE", "?"},
		{"go test ./... 2>&1", ""},
		{"python3 -m pytest", ""},
	} {
		var got []string
		for _, command := range Parse(c.script, "/p") {
			for _, v := range command.Views() {
				if command.Shown {
					got = append(got, fmt.Sprint(v))
				}
			}
			for _, path := range command.Writes() {
				got = append(got, cmp.Or(path, "?"))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q gave %q", c.script, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("cd a && timeout 1 env -u A sed -ne 1,2p a | head -n +1 >b")
	f.Add("git -C")
	f.Add("sh -c 'set -eo pipefail; a || exit 1' <<E\n$(b)\nE")
	f.Add("sed -e")
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range Parse(script, "/p") {
			if c.Views() != nil && len(c.Writes()) > len(c.Redirects) || c.Sure && c.Background {
				t.Errorf("%s contradicts itself", c.Line())
			}
		}
	})
}
