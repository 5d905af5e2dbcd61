package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Parse returns a script's commands in order. What cannot be parsed is one command that may do anything.
func Parse(script, dir string) []*Command {
	w := &walker{source: script, settings: settings{dir: dir}}
	w.script(script, position{sure: true, shown: true})
	return w.commands
}

// position is what holds for the commands at one place in a script. The fields are those of Command.
type position struct {
	sure, piped, shown, background bool
	redirects                      []string
	input, inputFile               string
	from                           *Command
}

// untold returns the position for commands of which the script's exit code says nothing.
func (p position) untold() position {
	p.sure = false
	p.piped = false
	return p
}

// settings are those that a subshell keeps to itself.
type settings struct {
	dir               string
	errexit, pipefail bool
}

type walker struct {
	settings
	source   string
	commands []*Command
	// doubtful is set once the script may have ended early, or given a name another meaning.
	doubtful bool
	// depth counts the shells within shells.
	depth int
}

func (w *walker) add(c *Command) { w.commands = append(w.commands, c) }

func (w *walker) script(code string, at position) {
	const maxDepth, maxLength, maxBrackets = 8, 1 << 20, 20_000
	brackets := strings.Count(code, "(") + strings.Count(code, "{") // the parser recurses on each
	if w.depth < maxDepth && len(code) <= maxLength && brackets < maxBrackets {
		if file, err := syntax.NewParser().Parse(strings.NewReader(code), ""); err == nil {
			w.list(file.Stmts, at)
			return
		}
	}
	w.add(&Command{Words: []string{"sh"}, Dynamic: true, Input: code, Redirects: at.redirects})
}

func (w *walker) list(statements []*syntax.Stmt, at position) {
	for i, s := range statements {
		// Under set -e, a failure on the left of && does not end the script.
		binary, isBinary := s.Cmd.(*syntax.BinaryCmd)
		endsOnFailure := w.errexit && (!isBinary || binary.Op != syntax.AndStmt)
		if i == len(statements)-1 || endsOnFailure {
			w.statement(s, at)
		} else {
			w.statement(s, at.untold())
		}
	}
}

func (w *walker) statement(s *syntax.Stmt, at position) {
	at.background = at.background || s.Background || s.Coprocess
	if s.Negated || at.background {
		at = at.untold()
	}
	for _, r := range s.Redirs {
		w.redirect(r, &at)
	}
	switch cmd := s.Cmd.(type) {
	case nil:
		w.add(&Command{Dir: w.dir, Redirects: at.redirects})
	case *syntax.CallExpr:
		w.call(cmd, at)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
			w.andOr(cmd, at)
		} else {
			w.pipe(cmd, at)
		}
	case *syntax.Block:
		w.list(cmd.Stmts, at)
	case *syntax.Subshell:
		w.inSubshell(func() { w.list(cmd.Stmts, at) })
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			w.statement(cmd.Stmt, at)
		}
	case *syntax.DeclClause:
		c := &Command{Words: []string{"export"}, Variables: variables(cmd.Args), Dir: w.dir, Redirects: at.redirects}
		w.nested(cmd, position{})
		w.add(c)
	default:
		if _, defines := cmd.(*syntax.FuncDecl); defines {
			w.doubtful = true
		}
		w.add(&Command{Dir: w.dir, Redirects: at.redirects})
		w.nested(cmd, position{shown: at.shown, background: at.background})
	}
}

func (w *walker) inSubshell(walk func()) {
	outer := w.settings
	walk()
	w.settings = outer
}

// nested walks the statements in a loop, a condition or a substitution, of which the script's exit code says nothing.
func (w *walker) nested(node syntax.Node, at position) {
	syntax.Walk(node, func(n syntax.Node) bool {
		s, isStatement := n.(*syntax.Stmt)
		if isStatement {
			w.statement(s, at)
		}
		return !isStatement
	})
}

func (w *walker) pipe(cmd *syntax.BinaryCmd, at position) {
	left, right := at, at
	left.sure = at.sure && w.pipefail
	left.piped = at.sure || at.piped
	left.shown = false
	left.redirects = nil
	w.inSubshell(func() { w.statement(cmd.X, left) })
	if len(w.commands) > 0 {
		right.from = w.commands[len(w.commands)-1]
	}
	w.inSubshell(func() { w.statement(cmd.Y, right) })
}

func (w *walker) andOr(cmd *syntax.BinaryCmd, at position) {
	left, right := at, at
	isOr := cmd.Op == syntax.OrStmt
	if isOr {
		left.sure = at.sure && (fails(cmd.Y) || isBareExit(cmd.Y))
		left.piped = at.piped && fails(cmd.Y)
		right = at.untold()
	}
	errexit := w.errexit
	w.errexit = false // Bash ignores it in all that is tested
	w.statement(cmd.X, left)
	w.errexit = w.errexit || errexit
	if !isOr || !isBareExit(cmd.Y) {
		w.statement(cmd.Y, right)
	}
}

// isBareExit reports whether a statement is exit alone, which after || has the code of what failed.
func isBareExit(s *syntax.Stmt) bool {
	call, isCall := s.Cmd.(*syntax.CallExpr)
	return isCall && len(call.Args) == 1 && call.Args[0].Lit() == "exit" && len(s.Redirs) == 0 && len(call.Assigns) == 0
}

// fails reports whether a statement is the like of exit 1, which passes a failure on.
func fails(s *syntax.Stmt) bool {
	switch cmd := s.Cmd.(type) {
	case *syntax.Block:
		return len(cmd.Stmts) > 0 && fails(cmd.Stmts[len(cmd.Stmts)-1])
	case *syntax.CallExpr:
		if s.Negated || s.Background || len(cmd.Args) == 0 {
			return false
		}
		program := cmd.Args[0].Lit()
		return program == "false" || program == "exit" && len(cmd.Args) == 2 && isFailure(cmd.Args[1].Lit())
	}
	return false
}

// isFailure takes only codes of one or two digits, since 256 would be 0.
func isFailure(code string) bool { return len(code) > 0 && len(code) < 3 && code[0] != '0' }

func (w *walker) redirect(r *syntax.Redirect, at *position) {
	w.nested(r, position{})
	target, _ := literal(r.Word)
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		at.input, _ = literal(r.Hdoc)
	case syntax.WordHdoc:
		at.input = target
	case syntax.RdrIn:
		at.inputFile = target
	case syntax.DplIn:
	default:
		w.redirectOutput(r, target, at)
	}
}

func (w *walker) redirectOutput(r *syntax.Redirect, target string, at *position) {
	toDescriptor := r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == ""
	if toDescriptor || target == "/dev/stdout" || target == "/dev/stderr" {
		if target == "-" { // it is closed
			at.shown = false
		}
		return
	}
	if r.N == nil || r.N.Value == "1" {
		at.shown = false
	}
	if target != "/dev/null" {
		at.redirects = append(slices.Clip(at.redirects), Resolve(w.dir, target))
	}
}

func variables(assignments []*syntax.Assign) []string {
	var set []string
	for _, a := range assignments {
		if a.Name != nil {
			content, _ := literal(a.Value)
			set = append(set, a.Name.Value+"="+content)
		}
	}
	return set
}

func (w *walker) call(call *syntax.CallExpr, at position) {
	w.nested(call, position{})
	c := &Command{
		Variables:  variables(call.Assigns),
		Dir:        w.dir,
		Input:      at.input,
		InputFile:  at.inputFile,
		Redirects:  at.redirects,
		Sure:       at.sure && !w.doubtful,
		Piped:      at.piped && !w.doubtful,
		Shown:      at.shown,
		Background: at.background,
		from:       at.from,
	}
	for _, arg := range call.Args {
		word, fixed := literal(arg)
		c.Words = append(c.Words, word)
		c.Dynamic = c.Dynamic || !fixed
	}
	c.unwrap()
	w.followBuiltin(c)
	if code, hasCode := c.code(); hasCode && !c.Dynamic {
		w.depth++
		w.inSubshell(func() {
			w.errexit = len(c.Words) == 3 && strings.Contains(c.Words[1], "e")
			w.pipefail = false
			w.script(code, at)
		})
		w.depth--
		c.Words = nil // the commands in its code stand for it
	} else if c.RunsItsInput() {
		c.Input = w.source // any of it may be what this is fed
	}
	w.add(c)
}

// followBuiltin notes what a command changes for those after it.
func (w *walker) followBuiltin(c *Command) {
	operands := c.operands("")
	switch c.Program() {
	case "cd", "pushd", "popd":
		w.dir = ""
		if len(operands) == 1 && operands[0] != "-" && !c.Dynamic {
			w.dir = Resolve(c.Dir, operands[0])
		}
	case "set":
		w.followSet(c)
	case "exit":
		if len(operands) != 1 || !isFailure(operands[0]) {
			w.doubtful = true
		}
	case "exec", "return", "trap", "alias":
		w.doubtful = true
	case "eval":
		// A tool's own set-up, as in eval "$(direnv export bash)", is taken on trust.
		if !c.Dynamic {
			w.doubtful = true
		}
	}
}

func (w *walker) followSet(c *Command) {
	for i := 1; i < len(c.Words); i++ {
		flags, named := c.Words[i], c.word(i+1)
		on := strings.HasPrefix(flags, "-")
		if !on && !strings.HasPrefix(flags, "+") {
			continue
		}
		if strings.Contains(flags, "e") || named == "errexit" {
			w.errexit = on
		}
		if named == "pipefail" {
			w.pipefail = on
		}
		if on && strings.Contains(flags, "n") || named == "noexec" {
			w.doubtful = true
		}
	}
}
