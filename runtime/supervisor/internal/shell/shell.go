// Package shell says what a Bash script runs, reads and writes, as far as its text shows.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one simple command, without the wrappers that only pass it on, such as env and timeout.
type Command struct {
	// Words are unquoted. One that is expanded keeps its source, and sets Dynamic.
	Words   []string
	Dynamic bool
	// Variables has each NAME=value that is set for it.
	Variables []string
	// Dir is where it runs, or "" if that cannot be told.
	Dir string
	// Input is the code or text that it is given on standard input, and InputFile the file.
	Input, InputFile string
	// Redirects has the files that its output goes to.
	Redirects []string
	// Sure is set if the script's success shows that this ran and succeeded, and Piped if only a pipe hides that.
	Sure, Piped bool
	// Shown is set if its output is the script's.
	Shown, Background bool
	// From is the command whose output it reads.
	From *Command
}

// Program returns the command's name, without its folder.
func (c *Command) Program() string {
	if len(c.Words) == 0 {
		return ""
	}
	return path.Base(c.Words[0])
}

// Line returns the same text for all the ways to quote a command.
func (c *Command) Line() string {
	words := slices.Clone(c.Words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n'") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Trivial reports whether the command neither finds anything out nor is likely to fail.
func (c *Command) Trivial() bool {
	return slices.Contains([]string{"", "cd", "set", "export", "echo", "printf", "true", ":", "pwd", "sleep", "exit"}, c.Program())
}

// position is what holds for the commands at one place in a script.
type position struct {
	sure, piped, shown, background bool
	redirects                      []string
	input, inputFile               string
	from                           *Command
}

type walker struct {
	source            string
	commands          []*Command
	dir               string
	errexit, pipefail bool
	// doubtful is set once the script may have ended early, or given a name another meaning.
	doubtful bool
	depth    int
}

// Parse returns a script's commands in order. What cannot be parsed is one command that may do anything.
func Parse(script, dir string) []*Command {
	w := &walker{source: script, dir: dir}
	w.script(script, position{sure: true, shown: true})
	return w.commands
}

func (w *walker) script(text string, at position) {
	const deepest, longest = 8, 1 << 20
	var file *syntax.File
	// The parser recurses on each opening bracket.
	if w.depth < deepest && len(text) <= longest && strings.Count(text, "(")+strings.Count(text, "{") < 20_000 {
		if parsed, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
			file = parsed
		}
	}
	if file == nil {
		w.commands = append(w.commands, &Command{Words: []string{"sh"}, Dynamic: true, Input: text, Redirects: at.redirects})
		return
	}
	w.list(file.Stmts, at)
}

func (w *walker) list(statements []*syntax.Stmt, at position) {
	for i, s := range statements {
		own := at
		// Under set -e, a failure on the left of && does not end the script.
		if both, isBinary := s.Cmd.(*syntax.BinaryCmd); i < len(statements)-1 && (!w.errexit || isBinary && both.Op == syntax.AndStmt) {
			own.sure, own.piped = false, false
		}
		w.statement(s, own)
	}
}

func (w *walker) statement(s *syntax.Stmt, at position) {
	if at.background = at.background || s.Background || s.Coprocess; s.Negated || at.background {
		at.sure, at.piped = false, false
	}
	w.redirect(s.Redirs, &at)
	switch cmd := s.Cmd.(type) {
	case nil:
		w.commands = append(w.commands, &Command{Dir: w.dir, Redirects: at.redirects})
	case *syntax.CallExpr:
		w.call(cmd, at)
	case *syntax.BinaryCmd:
		w.binary(cmd, at)
	case *syntax.Block:
		w.list(cmd.Stmts, at)
	case *syntax.Subshell:
		w.apart(func() { w.list(cmd.Stmts, at) })
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			w.statement(cmd.Stmt, at)
		}
	case *syntax.DeclClause:
		c := &Command{Words: []string{"export"}, Dir: w.dir, Redirects: at.redirects}
		w.within(cmd, position{})
		w.assign(c, cmd.Args)
		w.commands = append(w.commands, c)
	default:
		_, defines := cmd.(*syntax.FuncDecl)
		w.doubtful = w.doubtful || defines
		w.commands = append(w.commands, &Command{Dir: w.dir, Redirects: at.redirects})
		w.within(cmd, position{shown: at.shown, background: at.background})
	}
}

// apart keeps what a subshell sets to itself.
func (w *walker) apart(walk func()) {
	dir, errexit, pipefail := w.dir, w.errexit, w.pipefail
	walk()
	w.dir, w.errexit, w.pipefail = dir, errexit, pipefail
}

// within walks the statements in a loop, a condition or a substitution, of which the script's status says nothing.
func (w *walker) within(node syntax.Node, at position) {
	syntax.Walk(node, func(n syntax.Node) bool {
		s, isStatement := n.(*syntax.Stmt)
		if isStatement {
			w.statement(s, at)
		}
		return !isStatement
	})
}

func (w *walker) binary(cmd *syntax.BinaryCmd, at position) {
	left, right := at, at
	switch cmd.Op {
	case syntax.AndStmt:
	case syntax.OrStmt:
		left.sure, left.piped = at.sure && (fails(cmd.Y) || passesOn(cmd.Y)), at.piped && fails(cmd.Y)
		right.sure, right.piped = false, false
	default:
		left.sure, left.piped, left.shown, left.redirects = at.sure && w.pipefail, at.sure || at.piped, false, nil
		w.apart(func() { w.statement(cmd.X, left) })
		if len(w.commands) > 0 {
			right.from = w.commands[len(w.commands)-1]
		}
		w.apart(func() { w.statement(cmd.Y, right) })
		return
	}
	errexit := w.errexit
	w.errexit = false // Bash ignores it in all that is tested
	w.statement(cmd.X, left)
	w.errexit = w.errexit || errexit
	if !passesOn(cmd.Y) || cmd.Op != syntax.OrStmt {
		w.statement(cmd.Y, right)
	}
}

// passesOn reports whether a statement is a bare exit, which after || has the code of what failed.
func passesOn(s *syntax.Stmt) bool {
	call, isCall := s.Cmd.(*syntax.CallExpr)
	return isCall && len(call.Args) == 1 && call.Args[0].Lit() == "exit" && len(s.Redirs)+len(call.Assigns) == 0
}

// fails reports whether a statement is the like of exit 1, which passes a failure on.
func fails(s *syntax.Stmt) bool {
	switch cmd := s.Cmd.(type) {
	case *syntax.Block:
		return len(cmd.Stmts) > 0 && fails(cmd.Stmts[len(cmd.Stmts)-1])
	case *syntax.CallExpr:
		return !s.Negated && !s.Background && len(cmd.Args) > 0 && (cmd.Args[0].Lit() == "false" || cmd.Args[0].Lit() == "exit" && len(cmd.Args) == 2 && isFailure(cmd.Args[1].Lit()))
	}
	return false
}

func isFailure(code string) bool { return len(code) > 0 && len(code) < 3 && code[0] != '0' }

func (w *walker) redirect(redirects []*syntax.Redirect, at *position) {
	for _, r := range redirects {
		w.within(r, position{})
		target, _ := literal(r.Word)
		switch fromStdout := r.N == nil || r.N.Value == "1"; r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			at.input, _ = literal(r.Hdoc)
		case syntax.WordHdoc:
			at.input = target
		case syntax.RdrIn:
			at.inputFile = target
		case syntax.DplIn:
		default:
			if r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "" || target == "/dev/stdout" || target == "/dev/stderr" {
				at.shown = at.shown && target != "-"
			} else if at.shown = at.shown && !fromStdout; target != "/dev/null" {
				at.redirects = append(slices.Clip(at.redirects), Resolve(w.dir, target))
			}
		}
	}
}

func (w *walker) assign(c *Command, assignments []*syntax.Assign) {
	for _, a := range assignments {
		if text, _ := literal(a.Value); a.Name != nil {
			c.Variables = append(c.Variables, a.Name.Value+"="+text)
		}
	}
}

func (w *walker) call(call *syntax.CallExpr, at position) {
	w.within(call, position{})
	c := &Command{Dir: w.dir, Input: at.input, InputFile: at.inputFile, Redirects: at.redirects, Shown: at.shown, Background: at.background, From: at.from}
	w.assign(c, call.Assigns)
	for _, arg := range call.Args {
		word, fixed := literal(arg)
		c.Words, c.Dynamic = append(c.Words, word), c.Dynamic || !fixed
	}
	c.unwrap()
	c.Sure, c.Piped = at.sure && !w.doubtful, at.piped && !w.doubtful
	switch program, operands := c.Program(), c.operands(""); {
	case program == "cd" || program == "pushd" || program == "popd":
		if w.dir = ""; len(operands) == 1 && operands[0] != "-" && !c.Dynamic {
			w.dir = Resolve(c.Dir, operands[0])
		}
	case program == "set":
		w.set(c.Words[1:])
	case program == "exit" && (len(operands) != 1 || !isFailure(operands[0])), slices.Contains([]string{"exec", "return", "trap", "alias"}, program),
		program == "eval" && !c.Dynamic: // a tool's own set-up, as in eval "$(direnv export bash)", is taken on trust
		w.doubtful = true
	}
	if code, runs := c.code(); runs && !c.Dynamic {
		w.depth++
		w.apart(func() {
			w.errexit, w.pipefail = len(c.Words) == 3 && strings.Contains(c.Words[1], "e"), false
			w.script(code, at)
		})
		w.depth--
		c.Words = nil
	} else if isShell(c.Program()) || c.Program() == "eval" || c.Program() == "xargs" {
		c.Input = w.source // any of it may be what this is fed
	}
	w.commands = append(w.commands, c)
}

func (w *walker) set(words []string) {
	for i, word := range words {
		on := strings.HasPrefix(word, "-")
		if option := append(words, "")[i+1]; on || strings.HasPrefix(word, "+") {
			if strings.Contains(word, "e") || option == "errexit" {
				w.errexit = on
			}
			if option == "pipefail" {
				w.pipefail = on
			}
			w.doubtful = w.doubtful || on && strings.Contains(word, "n") || option == "noexec"
		}
	}
}
