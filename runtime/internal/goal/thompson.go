package goal

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/conductor/conductor/runtime/ledger"
)

const (
	// Each outcome weighs this much of the one after it, among all the rivals'.
	// So the record of a command that is no longer chosen fades, and it is tried again.
	discount = 0.98
	// Past this many, an outcome weighs under 2%.
	memory = 200
)

// choose draws a pass rate for each command from what its record allows, and takes the highest.
func (a Agent) choose(names []string, history []ledger.Outcome) string {
	random := a.Random
	if random == nil {
		random = rand.Float64
	}
	passes, failures, weight := map[string]float64{}, map[string]float64{}, 1.0
	for _, o := range history {
		if !slices.Contains(names, o.Command) {
			continue
		}
		if o.OK {
			passes[o.Command] += weight
		} else {
			failures[o.Command] += weight
		}
		weight *= discount
	}
	best, highest := names[0], 0.0
	for _, name := range names {
		x, y := gamma(1+passes[name], random), gamma(1+failures[name], random)
		if beta := x / (x + y); beta > highest {
			best, highest = name, beta
		}
	}
	return best
}

// gamma draws by the method of Marsaglia and Tsang, for a shape of 1 or more.
func gamma(shape float64, random func() float64) float64 {
	d := shape - 1.0/3
	for {
		normal := math.Sqrt2 * math.Erfinv(2*random()-1)
		v := math.Pow(1+normal/math.Sqrt(9*d), 3)
		if v > 0 && math.Log(random()) < normal*normal/2+d-d*v+d*math.Log(v) {
			return d * v
		}
	}
}
