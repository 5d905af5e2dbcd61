package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// The size of a small input, in bytes.
const smallSize = 100

func milliseconds(name string, since time.Time) figure {
	return figure{name, "ms", time.Since(since).Seconds() * 1000}
}

func (s settings) tools() []string {
	if s.only != "" {
		return []string{s.only}
	}
	return slices.Sorted(maps.Keys(workloads))
}

// checkAll takes the replies to jobs whose ids are their places.
func checkAll(jobs []job, replies [][]byte) error {
	answered := map[int]bool{}
	for _, reply := range replies {
		id, text, err := textOf(reply)
		if err != nil {
			return err
		}
		if id < 0 || id >= len(jobs) || answered[id] {
			return fmt.Errorf("no call awaited the reply %d", id)
		}
		if err := jobs[id].check(text); err != nil {
			return err
		}
		answered[id] = true
	}
	return nil
}

func (s settings) start(server string) ([]figure, error) {
	j := newJob(cmp.Or(s.only, "slugify"), 0, smallSize)
	began := time.Now()
	c, err := s.connect(server)
	if err != nil {
		return nil, err
	}
	defer c.close()
	reply, err := c.ask(j.request(0))
	took := milliseconds("start to first result", began)
	if err != nil {
		return nil, err
	}
	return []figure{took}, checkAll([]job{j}, [][]byte{reply})
}

func (s settings) small(server string) (figures []figure, _ error) {
	c, err := s.connect(server)
	if err != nil {
		return nil, err
	}
	defer c.close()
	// The first pass lets a just-in-time compiler warm up, and gives no figure.
	passes := []struct {
		name     string
		inFlight int
	}{{"", 1}, {"one at a time", 1}, {"pipelined", s.clients}}
	for n, pass := range passes {
		rate, err := s.callRate(c, n*s.calls, pass.inFlight)
		if err != nil {
			return nil, err
		}
		if n > 0 {
			figures = append(figures, figure{pass.name, "calls/s", rate})
		}
	}
	if peak, known := c.peakMB(); known {
		figures = append(figures, figure{"peak memory", "MB", peak})
	}
	return figures, nil
}

// callRate returns the calls a second. Each input has its own seed, from firstSeed on, so no cache answers.
func (s settings) callRate(c *client, firstSeed, inFlight int) (float64, error) {
	tools := s.tools()
	jobs, requests := make([]job, s.calls), make([][]byte, s.calls)
	for i := range jobs {
		jobs[i] = newJob(tools[i%len(tools)], firstSeed+i, smallSize)
		requests[i] = jobs[i].request(i)
	}
	runtime.GC()
	began := time.Now()
	replies, err := c.exchange(requests, inFlight)
	rate := float64(s.calls) / time.Since(began).Seconds()
	if err != nil {
		return 0, err
	}
	return rate, checkAll(jobs, replies)
}

// exchange keeps so many small requests in flight. Together they fit into a pipe, so sending never waits for reading.
func (c *client) exchange(requests [][]byte, inFlight int) (replies [][]byte, _ error) {
	for sent := 0; len(replies) < len(requests); {
		for ; sent < len(requests) && sent-len(replies) < inFlight; sent++ {
			if err := c.send(requests[sent]); err != nil {
				return nil, err
			}
		}
		reply, err := c.receive()
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
	}
	return replies, nil
}

// large gives each command a new server. A side that fails on one is left without a figure for it.
func (s settings) large(server string) (figures []figure, _ error) {
	for _, tool := range s.tools() {
		c, err := s.connect(server)
		if err != nil {
			return nil, err
		}
		j := newJob(tool, 0, s.size)
		message := j.request(0)
		runtime.GC()
		began := time.Now()
		reply, err := c.ask(message)
		took := milliseconds(tool, began)
		c.close()
		if err == nil {
			err = checkAll([]job{j}, [][]byte{reply})
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "bench: %s on %s: %v\n", tool, server, err)
			continue
		}
		figures = append(figures, took)
	}
	if figures == nil {
		return nil, errors.New("no command gave a right answer")
	}
	return figures, nil
}

func (s settings) process(line string) ([]figure, error) {
	in, err := os.Open(s.stdin)
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }()
	words := strings.Fields(line)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "%20", " ")
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin = in
	began := time.Now()
	err = cmd.Run()
	return []figure{milliseconds("whole process", began)}, err
}
