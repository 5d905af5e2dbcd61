package console

import (
	"sync"
	"time"
)

// Status shows on a terminal what a long call is waiting for. Nothing is shown before the first Set, so that it does
// not get in the way of a question.
type Status struct {
	mu    sync.Mutex
	bar   *Progress
	timer *time.Timer
	text  string
	ended bool
}

const statusEvery = 250 * time.Millisecond

// Set changes the text. It may be called from several goroutines.
func (s *Status) Set(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = OneLine(text)
	if s.timer == nil && !s.ended {
		s.timer = time.AfterFunc(statusEvery, s.draw)
	}
}

func (s *Status) draw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return
	}
	if s.bar == nil {
		s.bar = NewProgress(-1)
	}
	if s.bar != nil {
		s.bar.Advance(1, s.text)
		s.timer.Reset(statusEvery)
	}
}

// End takes it off the screen.
func (s *Status) End() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.bar.Clear()
}
