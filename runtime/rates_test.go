package runtime_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
)

// BenchmarkRates prints how many answers of each kind the built-in commands' code rules accept. CONDUCTOR_ANSWERS
// names a file in the format of testdata/cases/answers.jsonl. CONDUCTOR_IGNORE lists rules to leave out of the
// verdict, with commas between them. With -v it also prints each case that gets the wrong verdict.
func BenchmarkRates(b *testing.B) {
	data, err := os.ReadFile(os.Getenv("CONDUCTOR_ANSWERS"))
	if err != nil {
		b.Skip("set CONDUCTOR_ANSWERS to a file of answers: ", err)
	}
	ignored := strings.Split(os.Getenv("CONDUCTOR_IGNORE"), ",")
	counts := func(rule string) bool { return !slices.Contains(ignored, rule) }
	rt := start(b, runtime.Options{}, "")
	accepted, total := map[string]int{}, map[string]int{}
	for i, line := range slices.Collect(bytes.Lines(data)) {
		var c struct {
			Command, Kind string
			Good          bool
			Input, Answer json.RawMessage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			b.Fatalf("line %d: %v", i+1, err)
		}
		got, err := rt.Verify(b.Context(), c.Command, c.Input, c.Answer)
		if err != nil {
			b.Fatalf("line %d: %v", i+1, err)
		}
		passed := got.OK || got.Verdict.Failed != nil && !slices.ContainsFunc(got.Verdict.Failed, counts)
		group := fmt.Sprintf("%s %s good=%v", c.Command, c.Kind, c.Good)
		total[group]++
		if passed {
			accepted[group]++
		}
		if passed != c.Good && testing.Verbose() {
			fmt.Printf("line %d: %s: %s\n", i+1, group, got.Verdict.Feedback)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(total)) {
		share := 100 * float64(accepted[group]) / float64(total[group])
		fmt.Printf("%s: accepted %d of %d, %.1f%%\n", group, accepted[group], total[group], share)
	}
}
