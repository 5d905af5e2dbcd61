package shell

import (
	"strconv"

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

// Views returns what the command shows of files. A search of a folder is one view, of that folder.
func (c *Command) Views() []View {
	if !c.Reads() || c.Dynamic {
		return nil
	}
	switch {
	case c.is("cat") && !c.has("-s"):
		return c.viewsOf(c.operands(""), View{From: 1, Numbered: c.has("-n", "-b")})
	case c.is("nl") && !c.has("-s"):
		return c.viewsOf(c.operands("bvw"), View{From: 1, Numbered: true})
	case c.is("head", "tail") && !c.has("-c", "--bytes", "-f"):
		return c.viewsOf(c.operands("nc"), c.headOrTail())
	case c.is("sed"):
		return c.sedViews()
	case c.is("grep", "egrep", "fgrep", "rg"):
		return c.searchViews()
	}
	return nil
}

// viewsOf returns the same part of each of some files. Without any, it is a part of what a pipe brings.
func (c *Command) viewsOf(files []string, part View) []View {
	if len(files) == 0 && c.from != nil {
		return part.filter(c.from.Views())
	}
	var views []View
	for _, file := range files {
		for _, path := range c.files(file) {
			if path != "" {
				part.Path = path
				views = append(views, part)
			}
		}
	}
	return views
}

func (c *Command) searchViews() []View {
	showsNoLines := c.has("-q", "-c", "-l", "-L", "--quiet", "--count", "--files", "--files-with-matches")
	replaces := c.has("--replace") || c.is("rg") && c.has("-r")
	if showsNoLines || replaces {
		return nil
	}
	files := c.operands("efABCmgt")
	if !c.has("-e", "-f") && len(files) > 0 {
		files = files[1:] // the first is the pattern
	}
	if len(files) == 0 && c.from == nil {
		files = []string{"."}
	}
	return c.viewsOf(files, View{Search: true, Numbered: c.has("-n", "--line-number")})
}

// -5, -n 5 or --lines=5. With a plus, tail starts at that line.
var lineCount = text.Pattern(`^(?:-n ?|--lines[= ]|-)(\+?)(\d+)\b`)

func (c *Command) headOrTail() View {
	count := 10
	fromStart := false
	for i, word := range c.Words {
		if match := lineCount().FindStringSubmatch(word + " " + c.word(i+1)); match != nil {
			count, _ = strconv.Atoi(match[2])
			fromStart = match[1] == "+"
			break
		}
	}
	count = max(count, 1)
	switch {
	case c.is("head"):
		return View{From: 1, To: count}
	case fromStart:
		return View{From: count}
	}
	return View{From: -count}
}

// filter returns what is left of the views that a pipe brings, once this part is taken of them.
func (v View) filter(sources []View) []View {
	for i := range sources {
		source := &sources[i]
		isOneWholeFile := len(sources) == 1 && source.From == 1 && source.To == 0
		switch {
		case source.Search:
			source.Numbered = source.Numbered && !v.Numbered
		case isOneWholeFile && !v.Search:
			source.From, source.To = v.From, v.To
			source.Numbered = source.Numbered || v.Numbered
		default:
			source.Search = true
			source.Numbered = false
		}
	}
	return sources
}
