package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/batch"
	"github.com/conductor/conductor/cmd/internal/batch/source"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/cmd/internal/results"
	"github.com/conductor/conductor/runtime/registry"
)

// batchFlags are those that run and verify share.
type batchFlags struct {
	path                  string
	maps, outs            []string
	sheet, decimal, dates string
}

func (f *batchFlags) declare(cmd *cobra.Command, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&f.path, "batch", "", usage+"; - is standard input")
	flags.StringArrayVar(&f.maps, "map", nil, "with --batch, fill a `field=column` (repeatable)")
	flags.StringVar(&f.sheet, "sheet", "", "with --batch, read the workbook's sheet `NAME`")
	flags.StringVar(&f.decimal, "decimal", "", "with --batch, the decimal `MARK` in numbers such as 1.250: point or comma")
	flags.StringVar(&f.dates, "dates", "", "with --batch, the `ORDER` in dates such as 03/04/25: dmy, mdy or ymd")
	flags.StringArrayVar(&f.outs, "out", nil, "write the results to a .csv, .xlsx, .jsonl or .html `FILE` (repeatable)")
}

func (f *batchFlags) checkUsage() error {
	if f.path == "" && (f.maps != nil || f.sheet+f.decimal+f.dates != "") {
		return exit.Usagef("--map, --sheet, --decimal and --dates go with --batch FILE")
	}
	return errors.Join(
		oneOf("decimal", cmp.Or(f.decimal, "point"), "point", "comma"),
		oneOf("dates", cmp.Or(f.dates, "dmy"), "dmy", "mdy", "ymd"))
}

// areFiles reports whether arguments could be what a shell made of a glob.
func areFiles(args []string) bool {
	return !slices.ContainsFunc(args, func(arg string) bool {
		_, err := os.Lstat(arg)
		return err != nil
	})
}

// run gives a batch its source, unless it has one, and its files. args are those after the command's name.
func (f *batchFlags) run(ctx context.Context, b *batch.Batch, c *registry.Command, args []string) error {
	if b.Source == nil {
		var err error
		b.Source, err = source.Open(ctx, source.Options{
			Paths: append([]string{f.path}, args...), Command: c, Verify: b.Verify, Given: b.Fields,
			Maps: f.maps, Sheet: f.sheet, Decimal: f.decimal, Dates: f.dates,
		})
		if err != nil {
			return err
		}
		defer b.Source.Close()
	}
	if err := f.checkOuts(b, args); err != nil {
		return err
	}
	described := results.Batch{Command: c, Verify: b.Verify, Columns: b.Source.Columns}
	described.Untyped = b.Source.Kind == source.CSV
	described.Documents = b.Source.Kind == source.Documents || b.Fields.Documents != nil || c.Input.HasDocuments()
	if f.path != "" {
		described.Source = b.Source.Name
	}
	for _, path := range f.outs {
		file, err := results.Create(path, described)
		if err != nil {
			return err
		}
		defer file.Discard()
		b.Files = append(b.Files, batch.File{File: file, Path: path})
	}
	b.Command, b.Out, b.Log = c.Name, os.Stdout, os.Stderr
	return b.Run(ctx)
}

// checkOuts keeps --out from replacing a file that the call reads.
func (f *batchFlags) checkOuts(b *batch.Batch, args []string) error {
	read := slices.Clip(b.Source.Paths)
	if f.path == "" {
		read = append(read, strings.TrimPrefix(firstOr(args, ""), "@"))
	}
	for _, d := range b.Fields.Documents {
		read = append(read, d.Name)
	}
	for i, out := range f.outs {
		isOut := func(path string) bool { return files.Resolve(path) == files.Resolve(out) }
		if slices.ContainsFunc(f.outs[:i], isOut) {
			return exit.Usagef("--out gives %s twice; keep one", out)
		}
		old, err := os.Stat(out)
		if err != nil || !old.Mode().IsRegular() {
			continue
		}
		isOld := func(info os.FileInfo, err error) bool { return err == nil && os.SameFile(old, info) }
		if isOld(os.Stdin.Stat()) || slices.ContainsFunc(read, func(path string) bool { return isOld(os.Stat(path)) }) {
			return exit.Usagef("--out %s would replace a file that is being read; give it another name", out)
		}
	}
	return nil
}
