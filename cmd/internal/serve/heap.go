package serve

import "runtime"

// collectLessOften holds a block that is never touched, and so takes no memory. It makes the
// collector wait longer while the heap is small, as GOGC would, without multiplying a large one.
func collectLessOften(megabytes int) (release func()) {
	ballast := make([]byte, megabytes<<20)
	return func() { runtime.KeepAlive(ballast) }
}
