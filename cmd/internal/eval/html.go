package eval

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"slices"
)

//go:embed report.html
var pageTemplate string

// section is the part of the page for one command.
type section struct {
	Group
	Command string
	Table   [][]string
	Chart   chart
	Sides   []*Side
	Cases   []caseRow
}

type caseRow struct {
	Result
	Changed bool
	BySide  []Result
}

// HTML returns a page that needs no other file, and runs no script.
func HTML(reports []Report) ([]byte, error) {
	text := func(data []byte) string { return string(data) }
	page, err := template.New("").Funcs(template.FuncMap{"text": text}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var sections []section
	for _, g := range Groups(reports) {
		s := section{Group: g, Command: g[0].Command, Table: Table(g), Sides: g.sides()}
		s.Chart = chartOf(s.Sides, g[0].Cases*g[0].Repeat)
		for i, result := range s.Sides[0].Results {
			row := caseRow{Result: result, Changed: changed(s.Sides, i)}
			for _, side := range s.Sides {
				row.BySide = append(row.BySide, side.Results[i])
			}
			s.Cases = append(s.Cases, row)
		}
		sections = append(sections, s)
	}
	var out bytes.Buffer
	err = page.Execute(&out, sections)
	return out.Bytes(), err
}

// The plot's size in the SVG's units. report.html has the margins around it.
const plotWidth, plotHeight = 600, 240

type chart struct {
	XTitle         string
	XTicks, YTicks []tick
	Points         []point
}

type tick struct {
	At    int
	Label string
}

// point is a side, with the ends of its interval.
type point struct {
	Name, Right            string
	X, Y, Low, High, Color int
}

// chartOf sets right answers against cost. If a price is unknown or nothing costs money, calls stand in for it.
func chartOf(sides []*Side, runs int) chart {
	c := chart{XTitle: "USD for 1,000 cases"}
	costOf := func(s *Side) float64 { return 1000 * *s.CostUSD / float64(runs) }
	isPriced := all(sides, func(s *Side) bool { return s.CostUSD != nil })
	if !isPriced || !slices.ContainsFunc(sides, func(s *Side) bool { return *s.CostUSD > 0 }) {
		c.XTitle = "Model calls for each case (the price is unknown or zero)"
		costOf = func(s *Side) float64 { return float64(s.ModelCalls) / float64(runs) }
	}
	most := 0.0
	for _, s := range sides {
		most = max(most, costOf(s))
	}
	const steps, colors = 5, 6
	step := roundStep(1.05 * most / steps)
	y := func(share float64) int { return int(math.Round(plotHeight * (1 - share))) }
	for i := range steps + 1 {
		c.XTicks = append(c.XTicks, tick{plotWidth * i / steps, fmt.Sprintf("%.4g", step*float64(i))})
		c.YTicks = append(c.YTicks, tick{y(float64(i) / steps), fmt.Sprintf("%d%%", 100*i/steps)})
	}
	for i, s := range sides {
		c.Points = append(c.Points, point{
			Name: s.Name, Right: percent(s.Right), Color: i % colors,
			X: int(plotWidth * costOf(s) / (steps * step)), Y: y(s.Right.Rate), Low: y(s.Right.Low), High: y(s.Right.High),
		})
	}
	return c
}

// roundStep returns the next number from least up that is 1, 2 or 5 times a power of ten.
func roundStep(least float64) float64 {
	if least == 0 {
		return 1
	}
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}
