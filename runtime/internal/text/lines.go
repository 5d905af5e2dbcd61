package text

import "strings"

// Lines returns the lines of s without their LF, CRLF or CR.
func Lines(s string) []string {
	s = CRAsLF(s)
	out := make([]string, 0, strings.Count(s, "\n")+1)
	for line := range strings.Lines(s) {
		if body, ended := strings.CutSuffix(line, "\n"); ended {
			line = strings.TrimSuffix(body, "\r")
		}
		out = append(out, line)
	}
	return out
}

// CRAsLF writes LF for each CR that ends a line alone, so that a reader need only know LF and CRLF.
// The length stays the same, so a place in the result is that place in s.
func CRAsLF(s string) string {
	if !strings.Contains(s, "\r") || strings.Count(s, "\r") == strings.Count(s, "\r\n") {
		return s
	}
	changed := []byte(s)
	for i := range changed {
		if EndsLineAlone(s, i) {
			changed[i] = '\n'
		}
	}
	return string(changed)
}

// EndsLineAlone reports whether the byte at i is a CR that is no part of a CRLF.
func EndsLineAlone(s string, i int) bool {
	return s[i] == '\r' && !strings.HasPrefix(s[i+1:], "\n")
}
