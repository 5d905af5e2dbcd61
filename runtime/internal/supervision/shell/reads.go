package shell

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// harmless has the programs that change nothing, whatever their arguments.
var harmless = text.SetOf(`: [ basename cat cd cmp column comm cut df diff dirname du echo egrep exit false fgrep fold
	grep head id jq ls md5sum nl nproc od paste printenv printf ps pwd readlink realpath rev seq set sha1sum sha256sum
	sleep stat strings tac tail test tr true type uname wc which whoami export`)

// actingOptions has the programs that change nothing without one of these options.
var actingOptions = map[string][]string{
	"find":  {"-delete", "-exec", "-execdir", "-ok", "-okdir", "-fprint", "-fprint0", "-fprintf", "-fls"},
	"sort":  {"-o", "--output", "--compress-program"},
	"rg":    {"--pre", "--hostname-bin"},
	"tree":  {"-o", "-R"},
	"date":  {"-s", "--set"},
	"file":  {"-C", "--compile"},
	"gofmt": {"-w", "--w", "-cpuprofile"},
}

// The subcommands that only read.
var (
	goReading        = text.SetOf("version env list doc")
	conductorReading = text.SetOf("status why list show scores approvals version")
	gitReading       = text.SetOf(`status log diff show blame grep ls-files ls-tree rev-parse rev-list cat-file
		describe shortlog merge-base show-ref check-ignore`)
	// These only read as they stand here, with no further word.
	gitListing = []string{
		"branch", "branch -a", "branch -r", "branch -v", "branch -vv", "branch --show-current", "branch --list",
		"tag", "tag -l", "remote", "remote -v", "stash list", "worktree list", "reflog",
	}
)

var (
	awkActing = text.Pattern(`system|getline|@|\||print[^;}]*>`)
	// Variables that cannot have another program run.
	plainVariable = text.Pattern(`^(?:LC_\w+|LANG|TZ|NO_COLOR|[a-z]\w*)=`)
)

// Reads reports whether the command itself is known to change nothing. Its redirects are another matter.
func (c *Command) Reads() bool {
	if !c.runsTheUsualProgram() {
		return false
	}
	program := c.Program()
	switch {
	case program == "printf":
		return !c.has("-v")
	case len(c.Words) == 0 || harmless[program]:
		return true
	case c.Dynamic: // an expansion may give any option
		return false
	}
	if options, listed := actingOptions[program]; listed {
		return !c.has(options...)
	}
	switch program {
	case "sed":
		return c.sedReads()
	case "awk":
		return !c.has("-f", "-i", "-l", "-E", "-o", "-p", "-d", "--file", "--include", "--load", "--exec") &&
			!slices.ContainsFunc(c.Words, awkActing().MatchString)
	case "xargs":
		return harmless[c.word(1)] || c.word(1) == "-0" && harmless[c.word(2)]
	case "uniq":
		return len(c.operands("fsw")) < 2 // a second file is its output
	case "command":
		return c.has("-v", "-V")
	case "git":
		return c.gitReads()
	case "go":
		return goReading[c.word(1)] && !c.has("-w", "-u", "-mod", "-toolexec", "--w", "--u", "--mod", "--toolexec")
	case "conductor":
		return conductorReading[c.word(1)]
	}
	return false
}

// runsTheUsualProgram reports whether neither a path nor a variable may put another program behind the name.
func (c *Command) runsTheUsualProgram() bool {
	for _, variable := range c.Variables {
		if !plainVariable().MatchString(variable) {
			return false
		}
	}
	program := c.Program()
	return program == "" || slices.Contains([]string{program, "/bin/" + program, "/usr/bin/" + program}, c.Words[0])
}

// gitSubcommand returns the words from git's subcommand on, as a command. After an option that may change what the
// subcommand does, that option is its program.
func (c *Command) gitSubcommand() *Command {
	words := c.Words[1:]
	for len(words) > 1 {
		switch words[0] {
		case "--no-pager":
			words = words[1:]
		case "-C":
			words = words[2:]
		default:
			return &Command{Words: words}
		}
	}
	return &Command{Words: words}
}

func (c *Command) gitReads() bool {
	sub := c.gitSubcommand()
	if sub.has("--output", "--open-files-in-pager", "--ext-diff") || sub.is("grep") && sub.has("-O") {
		return false
	}
	line := strings.Join(sub.Words, " ")
	getsConfig := len(sub.Words) == 3 && strings.HasPrefix(line, "config --get ")
	return gitReading[sub.word(0)] || slices.Contains(gitListing, line) || getsConfig
}
