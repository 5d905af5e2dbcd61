package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// The parts of a sed script that changes no file: addresses, and then a command that prints, deletes from the output
// or substitutes.
const (
	sedPattern    = `/[^/\\]*/`
	sedAddresses  = `(?:\d+|\$|` + sedPattern + `)(?:,(?:\+?\d+|\$|` + sedPattern + `))?!?`
	sedText       = `(?:[^/\\]|\\.)*`
	sedSubstitute = `s/` + sedText + `/` + sedText + `/[gpiI\d]*`
)

var (
	sedPrinting = text.Pattern(`^(?:\s*(?:` + sedAddresses + `)?\s*(?:[pdq=]|` + sedSubstitute + `)\s*(?:;|$))+$`)
	// 3p, 3,9p or 3,$p, perhaps with a quit after it.
	sedRange = text.Pattern(`^(\d+)(?:,(\d+|\$))?p(?:;\d+q)?$`)
)

func (c *Command) sedReads() bool {
	if c.has("-i", "--in-place", "-f", "--file", "--expression") {
		return false
	}
	scripts := c.sedScripts()
	return len(scripts) > 0 && allMatch(sedPrinting(), scripts)
}

func allMatch(pattern *regexp.Regexp, texts []string) bool {
	return !slices.ContainsFunc(texts, func(t string) bool { return !pattern.MatchString(t) })
}

// sedScripts returns the values of each -e, or else the first operand.
func (c *Command) sedScripts() []string {
	var scripts []string
	for i, word := range c.Words {
		_, attached, hasE := strings.Cut(word, "e")
		switch {
		case !isShortOptions(word) || !hasE:
		case attached != "":
			scripts = append(scripts, attached)
		default:
			scripts = append(scripts, c.word(i+1))
		}
	}
	if operands := c.operands("e"); scripts == nil && len(operands) > 0 {
		return operands[:1]
	}
	return scripts
}

func (c *Command) sedFiles() []string {
	operands := c.operands("ef")
	if c.has("-e", "-f", "--expression", "--file") || len(operands) == 0 {
		return operands
	}
	return operands[1:]
}

func (c *Command) sedViews() []View {
	script := strings.Join(c.sedScripts(), ";")
	files := c.sedFiles()
	if ranges := strings.Split(script, ";"); len(ranges) > 1 && c.has("-n") && allMatch(sedRange(), ranges) {
		var views []View
		for _, lines := range ranges {
			one := &Command{Words: append([]string{"sed", "-n", lines}, files...), Dir: c.Dir, from: c.from}
			views = append(views, one.Views()...)
		}
		return views
	}
	match := sedRange().FindStringSubmatch(script)
	if match != nil && c.has("-n") && len(files) <= 1 {
		from, _ := strconv.Atoi(match[1])
		to, _ := strconv.Atoi(cmp.Or(match[2], match[1])) // $ gives 0, which is the end
		return c.viewsOf(files, View{From: from, To: to})
	}
	if strings.Contains(script, "s/") {
		return nil // what it shows is not what the file says
	}
	return c.viewsOf(files, View{Search: true})
}
