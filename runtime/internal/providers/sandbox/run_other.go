//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

func (sandbox) run(context.Context, job) (outcome, error) {
	return outcome{}, errors.New("a sandbox needs bubblewrap, which only Linux has")
}
