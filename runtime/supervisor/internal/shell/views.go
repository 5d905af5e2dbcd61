package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// View is a part of a file that a command shows.
type View struct {
	Path string
	// From and To are lines, counted from 1. A To of 0 is the end, and a negative From counts from the end.
	From, To int
	// Search is set if it shows the lines that match, wherever they are.
	Search bool
	// Numbered is set if it puts a number before each line.
	Numbered bool
}

var (
	sedRange  = text.Pattern(`^(\d+)(?:,(\d+|\$))?p(?:;\d+q)?$`)
	lineCount = text.Pattern(`^(?:-n ?|--lines[= ]|-)(\+?)(\d+)\b`)
)

// Views returns what the command shows of files. A search of a folder is one view, of that folder.
func (c *Command) Views() []View {
	if !c.Reads() || c.Dynamic {
		return nil
	}
	var part View
	var files []string
	switch program := c.Program(); program {
	case "cat", "nl":
		files, part = c.operands("bvw"[:map[string]int{"nl": 3}[program]]), View{From: 1, Numbered: program == "nl" || c.has("-n", "-b")}
		if c.has("-s") {
			return nil
		}
	case "head", "tail":
		if files, part = c.operands("nc"), c.end(); c.has("-c", "--bytes", "-f") {
			return nil
		}
	case "sed":
		if ranges := strings.Split(strings.Join(c.sedScripts(), ";"), ";"); len(ranges) > 1 && c.has("-n") && !slices.ContainsFunc(ranges, func(one string) bool { return !sedRange().MatchString(one) }) {
			var views []View
			for _, one := range ranges {
				views = append(views, (&Command{Words: append([]string{"sed", "-n", one}, c.sedFiles()...), Dir: c.Dir, From: c.From}).Views()...)
			}
			return views
		}
		m := sedRange().FindStringSubmatch(strings.Join(c.sedScripts(), ";"))
		if files = c.sedFiles(); m == nil || !c.has("-n") || len(files) > 1 {
			part.Search = true
		} else if part.From, _ = strconv.Atoi(m[1]); m[2] == "" {
			part.To = part.From
		} else {
			part.To, _ = strconv.Atoi(m[2])
		}
		if part.Search && slices.ContainsFunc(c.sedScripts(), func(s string) bool { return strings.Contains(s, "s/") }) {
			return nil // what it shows is not what the file says
		}
	case "grep", "egrep", "fgrep", "rg":
		if c.has("-q", "-c", "-l", "-L", "--quiet", "--count", "--files", "--files-with-matches", "--replace") || program == "rg" && c.has("-r") {
			return nil
		} else if files = c.operands("efABCmgt"); !c.has("-e", "-f") && len(files) > 0 {
			files = files[1:]
		}
		if part = (View{Search: true, Numbered: c.has("-n", "--line-number")}); len(files) == 0 && c.From == nil {
			files = []string{"."}
		}
	default:
		return nil
	}
	if len(files) == 0 && c.From != nil {
		return part.of(c.From.Views())
	}
	var views []View
	for _, file := range files {
		for _, part.Path = range c.files(file) {
			if part.Path != "" {
				views = append(views, part)
			}
		}
	}
	return views
}

func (c *Command) end() View {
	count, from := 10, false
	for i := range c.Words {
		if m := lineCount().FindStringSubmatch(strings.Join(c.Words[i:min(i+2, len(c.Words))], " ")); m != nil {
			count, _ = strconv.Atoi(m[2])
			from = m[1] != ""
			break
		}
	}
	switch {
	case c.Program() == "head":
		return View{From: 1, To: max(count, 1)}
	case from:
		return View{From: max(count, 1)}
	}
	return View{From: -max(count, 1)}
}

// of returns what is left of a pipe's views after this filter.
func (v View) of(sources []View) []View {
	for i := range sources {
		switch s := &sources[i]; {
		case s.Search:
			s.Numbered = s.Numbered && !v.Numbered
		case len(sources) == 1 && !v.Search && s.From == 1 && s.To == 0:
			s.From, s.To, s.Numbered = v.From, v.To, s.Numbered || v.Numbered
		default:
			s.Search, s.Numbered = true, false
		}
	}
	return sources
}
