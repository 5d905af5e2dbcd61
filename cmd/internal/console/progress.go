package console

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress is a bar on standard error. A nil one shows nothing.
type Progress struct {
	bar         *progressbar.ProgressBar
	amongOutput bool
}

// NewProgress takes the size of the work, or -1 if that is unknown. It returns nil if there is no terminal.
func NewProgress(size int64) *Progress {
	if !IsTerminal(os.Stderr) {
		return nil
	}
	bar := progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish())
	return &Progress{bar: bar, amongOutput: IsTerminal(os.Stdout)}
}

// AmongOutput reports whether standard output goes to the terminal too, where it could land on the bar's line.
func (p *Progress) AmongOutput() bool { return p != nil && p.amongOutput }

// Clear takes the bar off the screen until it next advances.
func (p *Progress) Clear() {
	if p != nil {
		_ = p.bar.Clear()
	}
}

// Advance adds to the work that is done, and shows a text beside the bar.
func (p *Progress) Advance(amount int, text string) {
	if p != nil {
		p.bar.Describe(text)
		_ = p.bar.Add(amount) // decoding may make a file longer than it is on disk
	}
}
