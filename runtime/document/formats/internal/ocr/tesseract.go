package ocr

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// runTime bounds one run of tesseract.
var runTime = 2 * time.Minute

// slots has an entry for each picture that is being recognized, in all documents.
var slots = sync.OnceValue(func() chan struct{} { return make(chan struct{}, min(runtime.GOMAXPROCS(0), 8)) })

// The errors here continue a sentence that starts with the page.
var errNotInstalled = errors.New("has no text that can be read without OCR, and tesseract is not installed; " +
	"install it with `apt install tesseract-ocr`, `brew install tesseract` or its Windows installer, on the PATH")

// program is tesseract, with languages that it is known to have.
type program struct{ path, languages string }

// checked keeps the programs whose languages were found.
var checked sync.Map

func findProgram(ctx context.Context) (program, error) {
	path, err := exec.LookPath("tesseract")
	if err != nil {
		return program{}, errNotInstalled
	}
	wanted := strings.FieldsFunc(os.Getenv("CONDUCTOR_OCR_LANGUAGES"), func(r rune) bool {
		return r == '+' || r == ',' || r == ' '
	})
	p := program{path, cmp.Or(strings.Join(wanted, "+"), "eng")}
	if _, ok := checked.Load(p); ok {
		return p, nil
	}
	// Given several languages, tesseract goes on without those that it lacks.
	list, err := p.run(ctx, nil, "--list-langs")
	if err != nil {
		return p, err
	}
	_, names, _ := strings.Cut(list, "\n")
	installed := strings.Fields(names)
	for language := range strings.SplitSeq(p.languages, "+") {
		if !slices.Contains(installed, language) {
			return p, fmt.Errorf("needs OCR, and tesseract lacks the language %q (it has: %s); install it, as with "+
				"`apt install tesseract-ocr-deu` for deu or `brew install tesseract-lang`, or change "+
				"CONDUCTOR_OCR_LANGUAGES", language, strings.Join(installed, ", "))
		}
	}
	checked.Store(p, true)
	return p, nil
}

// segmentation is a way for tesseract to find the lines of a page.
type segmentation string

const (
	sparse   segmentation = "11"
	oneBlock segmentation = "6"
)

// read gives tesseract bare pixels, so that its image libraries never parse a user's file.
func (p program) read(ctx context.Context, img *image.Gray, mode segmentation) ([]word, error) {
	pixels := append(fmt.Appendf(nil, "P5\n%d %d\n255\n", img.Rect.Dx(), img.Rect.Dy()), img.Pix...)
	table, err := p.run(ctx, pixels, "stdin", "stdout", "-l", p.languages, "--psm", string(mode), "--dpi", "300",
		"-c", "tessedit_create_tsv=1")
	return parse(table), err
}

func (p program) run(ctx context.Context, input []byte, arguments ...string) (string, error) {
	late := fmt.Errorf("took tesseract longer than the limit of %g s; scan it again, more cleanly", runTime.Seconds())
	ctx, cancel := context.WithTimeoutCause(ctx, runTime, late)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.path, arguments...)
	cmd.Env = []string{"OMP_THREAD_LIMIT=1"}
	for _, name := range []string{"TESSDATA_PREFIX", "PATH", "LD_LIBRARY_PATH", "SYSTEMROOT"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	var complaint strings.Builder
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(input), &complaint, time.Second
	output, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		first, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n")
		return "", fmt.Errorf("needs OCR, and tesseract failed (%w: %.200s); check that `tesseract --version` "+
			"works and is 4 or later", err, first)
	}
	return string(output), nil
}
