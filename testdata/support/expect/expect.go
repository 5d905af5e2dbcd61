// Package expect has the assertions that the tests of the gateway and of the program share. Start at Has.
package expect

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"
)

// Has fails the test unless the text holds each part. The text is one reply, record or output, and never several.
func Has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000s", part, text)
		}
	}
}

// Lacks fails the test if the text holds any of the parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("%q is in %.1000s", part, text[max(0, at-300):])
		}
	}
}

// Count fails the test unless the text holds a part so many times.
func Count(t testing.TB, text, part string, want int) {
	t.Helper()
	if got := strings.Count(text, part); got != want {
		t.Errorf("%q is there %d times, want %d: %.2000s", part, got, want, text)
	}
}

// Equal fails the test if two values differ.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// NoError ends the test on an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// One returns the only item of a list, or ends the test.
func One[T any](t testing.TB, items []T) T {
	t.Helper()
	if len(items) != 1 {
		t.Fatalf("got %d items, want one: %+v", len(items), items)
	}
	return items[0]
}

// Line returns the first line that holds a marker, or ends the test.
func Line(t testing.TB, text, marker string) string {
	t.Helper()
	for line := range strings.Lines(text) {
		if strings.Contains(line, marker) {
			return strings.TrimSpace(line)
		}
	}
	t.Fatalf("no line has %q in %.2000s", marker, text)
	return ""
}

// Decode returns the value of a JSON text, or ends the test.
func Decode[T any](t testing.TB, text string) T {
	t.Helper()
	var v T
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return v
}

// Eventually waits for what another process brings about. Within one process, synctest.Wait needs no polling.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for !holds() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// Soaking reports whether the tests may spend seconds, or tens of megabytes, on one case.
func Soaking() bool { return os.Getenv("CONDUCTOR_TEST_SOAK") != "" && !testing.Short() }

// Soak skips a test that is that costly, unless it is asked for.
func Soak(t testing.TB, cost string) {
	t.Helper()
	if !Soaking() {
		t.Skipf("%s; it runs with CONDUCTOR_TEST_SOAK=1 and without -short, as in .ci/run", cost)
	}
}
