package cli

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/local"
)

// printResult takes what a door returned. A result that is a failure is printed too, and gives the exit code 1.
func printResult(result local.Result, err error) error {
	if err != nil {
		return err
	}
	if result.Trace != nil && console.IsTerminal(os.Stdout) {
		if err := printReadable(traceText(result.Trace)); err != nil {
			return err
		}
		result.Trace = nil
	}
	if err := console.JSON(result); err != nil {
		return err
	}
	if !result.OK {
		return exit.ErrSilent
	}
	return nil
}

// firstSentence ends a description at the first full stop that a capital follows.
func firstSentence(description string) string {
	text := console.OneLine(description)
	for next := 0; ; {
		i := strings.Index(text[next:], ". ")
		if i < 0 {
			return text
		}
		next += i + len(". ")
		if unicode.IsUpper(rune(text[next])) {
			return text[:next-1]
		}
	}
}

// percent shows a rate with its confidence interval.
func percent(r ledger.Rate, trials int) string {
	if trials == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%% (%.0f-%.0f)", 100*r.Rate, 100*r.Low, 100*r.High)
}

func dollars(cost *float64) string {
	if cost == nil {
		return "?"
	}
	return fmt.Sprintf("%.4f", *cost)
}

func milliseconds(ms float64) string { return fmt.Sprintf("%.1f", ms) }
