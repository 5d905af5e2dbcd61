package eval

import (
	"encoding/xml"
	"fmt"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Seconds string      `xml:"time,attr,omitempty"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit returns a suite for each report of today's definitions, with a test for each case and for each limit.
func JUnit(reports []Report) ([]byte, error) {
	var document struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, r := range reports {
		if r.Version != "" { // what an older version gets wrong is no failure of this build
			continue
		}
		suite := junitSuite{Name: r.Command + " (" + r.Loop.Name + ")"}
		for _, result := range r.Loop.Results {
			suite.add(junitCaseOf(result))
		}
		for _, limit := range r.Limits {
			test := junitCase{Name: "--" + limit.Name}
			if !limit.OK {
				test.Failure = &junitFault{Message: limit.Message}
			}
			suite.add(test)
		}
		document.Suites = append(document.Suites, suite)
	}
	data, err := xml.MarshalIndent(document, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func (s *junitSuite) add(test junitCase) {
	test.Class = s.Name
	s.Cases = append(s.Cases, test)
	s.Tests++
	if test.Failure != nil {
		s.Failures++
	}
	if test.Error != nil {
		s.Errors++
	}
}

func junitCaseOf(r Result) junitCase {
	lines := []string{"input: " + string(r.Input), "expected: " + string(r.Expected)}
	ms := 0.0
	for _, a := range r.Answers {
		ms += a.Ms
		lines = append(lines, a.Outcome+": "+strings.TrimSpace(string(a.Output)+" "+a.Feedback))
	}
	test := junitCase{Name: fmt.Sprintf("case %d", r.Line), Seconds: fmt.Sprintf("%.3f", ms/1000)}
	fault := &junitFault{r.Summary(), strings.Join(lines, "\n")}
	switch {
	case r.count(wrong)+r.count(refused) > 0:
		test.Failure = fault
	case r.count(failed) > 0:
		test.Error = fault
	}
	return test
}
