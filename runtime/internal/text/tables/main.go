// Tables derives what the text packages know of languages from other projects' data, which it downloads with go and
// npm. NOTICE in this folder credits them. It runs only on request:
//
//	go generate -tags tables ./runtime/internal/text/tables
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	tables := map[string]func() ([]byte, error){
		"../lang/letters.bin":       letterTable,
		"../lang/lengths.txt":       lengthTable,
		"../detect/numberwords.txt": numberTable,
		"../detect/units.txt":       unitTable,
	}
	for path, build := range tables {
		if len(os.Args) > 1 && os.Args[1] != filepath.Base(path) {
			continue
		}
		data, err := build()
		if err == nil {
			err = os.WriteFile(path, data, 0o644)
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "tables: %s: %v\n", path, err)
			os.Exit(1)
		}
	}
}

// download runs a package manager in an empty folder, where it cannot touch this module, and passes on what it printed.
func download(use func(dir string, printed []byte) error, name string, args ...string) error {
	dir, err := os.MkdirTemp("", "tables")
	if err != nil {
		return err
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	printed, err := cmd.Output()
	if err == nil {
		err = use(dir, printed)
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// goModule returns the folder that has a module's files.
func goModule(module string) (string, error) {
	var info struct{ Dir string }
	err := download(func(_ string, printed []byte) error { return json.Unmarshal(printed, &info) },
		"go", "mod", "download", "-json", module)
	return info.Dir, err
}

// npmPackage returns a package's files by their paths.
func npmPackage(name string) (map[string]string, error) {
	var packed []byte
	err := download(func(dir string, printed []byte) (err error) {
		packed, err = os.ReadFile(filepath.Join(dir, string(bytes.TrimSpace(printed))))
		return err
	}, "npm", "pack", "--silent", name)
	if err != nil {
		return nil, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files[strings.TrimPrefix(header.Name, "package/")] = string(data)
	}
}
