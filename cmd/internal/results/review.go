package results

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/conductor/conductor/cmd/internal/console"
)

//go:embed page
var pageFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	helpers := template.FuncMap{"count": console.Count[int]}
	return template.Must(template.New("").Funcs(helpers).ParseFS(pageFiles, "page/review.html"))
})

// bounds keep the page small enough for a browser. Each holds for the failed, the unchecked and the verified rows
// apart, so that good rows early in a batch take no room from bad ones late in it.
type bounds struct {
	rows int
	// markup and pictures count bytes.
	markup, pictures int64
}

var pageBounds = bounds{rows: 1000, markup: 16 << 20, pictures: 64 << 20}

// review is the page for a person. card.go makes each row's part of it, and sources.go the source beside the values.
type review struct {
	Batch
	bounds                      bounds
	Failed, Unchecked, Verified group
	Rows                        int
}

// group is the rows that came out alike.
type group struct {
	Name, Tone string
	// Count is of all its rows, Shown of those with a card, and Plain of the cards that had no room for pictures.
	Count, Shown, Plain int
	markup, pictures    int64
	// cards are in the spool, and so are lines for the failures that have no card.
	cards, lines []extent
}

type extent struct{ start, end int64 }

// Hidden counts the rows without a card.
func (g *group) Hidden() int { return g.Count - g.Shown }

func newReview(b Batch) *review {
	return &review{
		Batch: b, bounds: pageBounds,
		Failed:    group{Name: "failed", Tone: "bad"},
		Unchecked: group{Name: "unchecked", Tone: "warn"},
		Verified:  group{Name: "verified", Tone: "good"},
	}
}

// Groups returns them in the page's order.
func (r *review) Groups() []*group { return []*group{&r.Failed, &r.Unchecked, &r.Verified} }

func (r *review) add(ctx context.Context, row Row, to *spool) error {
	g := &r.Verified
	if !row.Result.OK {
		g = &r.Failed
	} else if len(row.Result.Unchecked) > 0 {
		g = &r.Unchecked
	}
	r.Rows++
	g.Count++
	start := to.size
	if g.Shown == r.bounds.rows || g.markup >= r.bounds.markup {
		if row.Result.OK {
			return nil
		}
		line := fmt.Sprintf("%s: %s\n", titleOf(row), console.Shorten(console.OneLine(reasonOf(row)), 300))
		_, err := io.WriteString(to, template.HTMLEscapeString(line))
		g.lines = extend(g.lines, start, to.size)
		return err
	}
	if row.Input == nil || r.Verify && !row.Result.OK { // or the card would not show what was wrong
		row.Columns = row.Given
	}
	view := newSourceView(row, fmt.Sprint("r", r.Rows), r.bounds.pictures-g.pictures)
	c, err := newCard(ctx, r.Command, row, view)
	if err != nil {
		return err
	}
	c.Group = g
	err = templates().ExecuteTemplate(to, "card", c)
	g.cards = extend(g.cards, start, to.size)
	g.Shown++
	g.pictures += view.spent
	g.markup += to.size - start - view.spent
	if view.outOfRoom {
		g.Plain++
	}
	return err
}

// extend joins an extent to the one before it where they touch.
func extend(extents []extent, start, end int64) []extent {
	if last := len(extents) - 1; last >= 0 && extents[last].end == start {
		extents[last].end = end
		return extents
	}
	return append(extents, extent{start, end})
}

func (r *review) write(ctx context.Context, from *spool, w io.Writer) error {
	var err error
	show := func(name string, data any) {
		if err == nil {
			err = templates().ExecuteTemplate(w, name, data)
		}
	}
	paste := func(extents []extent) {
		for _, e := range extents {
			if err == nil {
				err = from.copy(ctx, w, e.start, e.end)
			}
		}
	}
	style, script := asset("style.css"), asset("review.js")
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src '%s'; script-src '%s'; "+
		"base-uri 'none'; form-action 'none'", hash(style), hash(script))
	show("top", struct {
		*review
		Policy string
		Style  template.CSS
	}{r, policy, template.CSS(style)})
	for _, g := range r.Groups() {
		if g.Count > 0 {
			show("group", g)
			paste(g.cards)
			show("rest", g)
			paste(g.lines)
			show("end of group", g)
		}
	}
	show("bottom", template.JS(script))
	return err
}

// asset returns a file as a browser hashes it, whatever line ends it was checked out with.
func asset(name string) string {
	data, _ := pageFiles.ReadFile("page/" + name)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
