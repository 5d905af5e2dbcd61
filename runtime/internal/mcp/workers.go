package mcp

import "context"

// workers runs jobs on goroutines that it keeps, since a new one spends much of a small call on growing its stack.
type workers struct {
	jobs chan func()
	left int // how many more may start
}

// run waits while all are busy. One goroutine calls it.
func (w *workers) run(ctx context.Context, job func()) {
	select {
	case w.jobs <- job:
		return
	default:
	}
	if w.left > 0 {
		w.left--
		go w.work(ctx, job)
		return
	}
	select {
	case w.jobs <- job:
	case <-ctx.Done():
		job() // it ends at once, and is counted
	}
}

func (w *workers) work(ctx context.Context, job func()) {
	for {
		job()
		select {
		case job = <-w.jobs:
		case <-ctx.Done():
			return
		}
	}
}
