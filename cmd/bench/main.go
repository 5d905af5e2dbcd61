// Bench measures MCP servers side by side. It checks every reply, and the sides take turns within one run.
//
// Start at compare. measures.go and gateway.go have the measures, and workloads.go the inputs with their answers.
package main

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

const usage = `usage: bench [flags] MEASURE NAME=SERVER...

A SERVER is a command line that speaks MCP on standard input and output, or a URL.

  start     from the start of a server to its first tool result
  calls     pure calls a second, one at a time and pipelined, and the peak memory over them
  large     each pure command on a large input
  gateway   calls a second of a tool whose name ends in echo, from many clients
  process   a whole process, which need not speak MCP, on the file that -stdin names; %20 is a space in an argument
  echo      measure nothing, and be the upstream for gateway

`

// settings is the flags.
type settings struct {
	rounds, calls, clients, size int
	key, stdin, only             string
}

// figure is one reading, of which less is better unless it is a rate.
type figure struct {
	name, unit string
	value      float64
}

// measure takes one turn of one server.
type measure func(s settings, server string) ([]figure, error)

var measures = map[string]measure{
	"start":   settings.start,
	"calls":   settings.small,
	"large":   settings.large,
	"gateway": settings.gateway,
	"process": settings.process,
}

func main() {
	var s settings
	flag.IntVar(&s.rounds, "rounds", 5, "the turns of each side; the median is printed")
	flag.IntVar(&s.calls, "calls", 10_000, "the calls of one turn")
	flag.IntVar(&s.clients, "clients", 32,
		"the clients of a gateway, and the calls in a pipeline; at most 64, so that they fit into a pipe")
	flag.IntVar(&s.size, "size", 10_000_000, "the bytes of a large input")
	flag.StringVar(&s.key, "key", "", "the bearer token for a URL")
	flag.StringVar(&s.stdin, "stdin", os.DevNull, "the input of a process")
	commands := strings.Join(slices.Sorted(maps.Keys(workloads)), ", ")
	flag.StringVar(&s.only, "only", "", "the one command to call: "+commands)
	flag.Usage = func() {
		_, _ = os.Stderr.WriteString(usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.Arg(0) == "echo" {
		echo(os.Stdin, os.Stdout)
		return
	}
	m := measures[flag.Arg(0)]
	if m == nil || flag.NArg() < 2 || !s.valid() {
		flag.Usage()
		os.Exit(2)
	}
	if err := s.compare(os.Stdout, m, flag.Args()[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (s settings) valid() bool {
	knownCommand := s.only == "" || workloads[s.only] != nil
	return knownCommand && min(s.rounds, s.calls, s.clients, s.size) >= 1 && s.clients <= 64
}

// series has the readings of one figure.
type series struct {
	unit   string
	bySide [][]float64
}

// compare prints each figure's median for each side, and how many times better the first side is.
func (s settings) compare(out io.Writer, m measure, sides []string) error {
	figures, err := s.takeTurns(m, sides)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		_, _ = fmt.Fprintln(table, figures[name].row(name, sides)) // Flush reports it
	}
	return table.Flush()
}

// takeTurns has another side begin each round.
func (s settings) takeTurns(m measure, sides []string) (map[string]*series, error) {
	all := map[string]*series{}
	for round := range s.rounds {
		for turn := range sides {
			i := (turn + round) % len(sides)
			name, server, named := strings.Cut(sides[i], "=")
			if !named || strings.TrimSpace(server) == "" {
				return nil, fmt.Errorf("%q is not NAME=SERVER", sides[i])
			}
			figures, err := m(s, server)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			for _, f := range figures {
				if all[f.name] == nil {
					all[f.name] = &series{unit: f.unit, bySide: make([][]float64, len(sides))}
				}
				all[f.name].bySide[i] = append(all[f.name].bySide[i], f.value)
			}
		}
	}
	return all, nil
}

func (s *series) row(name string, sides []string) string {
	row := name + ", " + s.unit
	var first float64
	for i, values := range s.bySide {
		side, _, _ := strings.Cut(sides[i], "=")
		if len(values) == 0 {
			row += "\t" + side + " no right answer\t"
			continue
		}
		slices.Sort(values)
		median := (values[(len(values)-1)/2] + values[len(values)/2]) / 2
		row += fmt.Sprintf("\t%s %.5g (%.5g to %.5g)\t", side, median, values[0], values[len(values)-1])
		if i == 0 {
			first = median
		} else if first > 0 {
			row += fmt.Sprintf("×%.2f", s.timesBetter(first, median))
		}
	}
	return row
}

func (s *series) timesBetter(first, other float64) float64 {
	if strings.HasSuffix(s.unit, "/s") {
		return first / other
	}
	return other / first
}
