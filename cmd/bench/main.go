// Bench measures MCP servers side by side. It checks every reply, and the sides take turns within one run.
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

var measures = map[string]func(settings, string) ([]figure, error){
	"start": settings.start, "calls": settings.small, "large": settings.large, "gateway": settings.gateway, "process": settings.process,
}

func main() {
	var s settings
	flag.IntVar(&s.rounds, "rounds", 5, "the turns of each side; the median is printed")
	flag.IntVar(&s.calls, "calls", 10_000, "the calls of one turn")
	flag.IntVar(&s.clients, "clients", 32, "the clients of a gateway, and the calls in a pipeline; at most 64, so that they fit into a pipe")
	flag.IntVar(&s.size, "size", 10_000_000, "the bytes of a large input")
	flag.StringVar(&s.key, "key", "", "the bearer token for a URL")
	flag.StringVar(&s.stdin, "stdin", os.DevNull, "the input of a process")
	flag.StringVar(&s.only, "only", "", "the one command to call: "+strings.Join(slices.Sorted(maps.Keys(workloads)), ", "))
	flag.Usage = func() { _, _ = os.Stderr.WriteString(usage); flag.PrintDefaults() }
	flag.Parse()
	measure := measures[flag.Arg(0)]
	switch {
	case flag.Arg(0) == "echo":
		echo(os.Stdin, os.Stdout)
	case measure == nil || flag.NArg() < 2 || min(s.rounds, s.calls, s.clients, s.size) < 1 || s.clients > 64 || s.only != "" && workloads[s.only] == nil:
		flag.Usage()
		os.Exit(2)
	default:
		if err := s.compare(os.Stdout, measure, flag.Args()[1:]); err != nil {
			fmt.Fprintln(os.Stderr, "bench:", err)
			os.Exit(1)
		}
	}
}

// compare prints each figure's median for each side, and how many times better the first side is.
func (s settings) compare(out io.Writer, measure func(settings, string) ([]figure, error), sides []string) error {
	readings, units := map[string][][]float64{}, map[string]string{}
	for round := range s.rounds {
		for turn := range sides {
			i := (turn + round) % len(sides)
			name, server, named := strings.Cut(sides[i], "=")
			if !named || strings.TrimSpace(server) == "" {
				return fmt.Errorf("%q is not NAME=SERVER", sides[i])
			}
			figures, err := measure(s, server)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			for _, f := range figures {
				if readings[f.name] == nil {
					readings[f.name], units[f.name] = make([][]float64, len(sides)), f.unit
				}
				readings[f.name][i] = append(readings[f.name][i], f.value)
			}
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, name := range slices.Sorted(maps.Keys(readings)) {
		var first float64
		row := name + ", " + units[name]
		for i, values := range readings[name] {
			side, _, _ := strings.Cut(sides[i], "=")
			if slices.Sort(values); len(values) == 0 {
				row += "\t" + side + " no right answer\t"
				continue
			}
			median := (values[(len(values)-1)/2] + values[len(values)/2]) / 2
			row += fmt.Sprintf("\t%s %.5g (%.5g to %.5g)\t", side, median, values[0], values[len(values)-1])
			if i == 0 {
				first = median
			} else if first > 0 {
				row += fmt.Sprintf("×%.2f", map[bool]float64{true: first / median, false: median / first}[strings.HasSuffix(units[name], "/s")])
			}
		}
		_, _ = fmt.Fprintln(table, row) // Flush reports it
	}
	return table.Flush()
}
