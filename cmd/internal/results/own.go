package results

import (
	"archive/zip"
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// A program that saves a workbook again puts its own name in the place of workbookMark.
const (
	workbookMark = `<Application>Conductor</Application>`
	pageMark     = `<meta name="generator" content="Conductor">`
)

// CSV and JSON Lines have no room for a mark, and are known by their first line. A line of JSON must name a file too,
// since an ok at its end is common.
var (
	ownHeader = pattern(`^\x{FEFF}(.*,)?ok,reason,unchecked(,places)?\r\n$`)
	ownLine   = pattern(`^\{"file":".*,"ok":(true(,"unchecked":".*"|,"places":\[.*\])*|false,"reason":".*")\}\n$`)
)

// Wrote reports whether a regular file is one of results, as this package wrote it.
func Wrote(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return ownHeader().MatchString(firstLines(path, 1))
	case ".jsonl":
		return ownLine().MatchString(firstLines(path, 1))
	case ".html":
		return strings.Contains(firstLines(path, 5), pageMark)
	case ".xlsx":
		return strings.Contains(propertiesOf(path), workbookMark)
	}
	return false
}

func firstLines(path string, count int) (lines string) {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	start := bufio.NewReader(io.LimitReader(file, 16<<20))
	for range count {
		line, _ := start.ReadString('\n')
		lines += line
	}
	return lines
}

func propertiesOf(path string) string {
	book, err := zip.OpenReader(path)
	if err != nil {
		return ""
	}
	defer func() { _ = book.Close() }()
	part, err := book.Open(propertiesPart)
	if err != nil {
		return ""
	}
	defer func() { _ = part.Close() }()
	start, _ := io.ReadAll(io.LimitReader(part, 4<<10))
	return string(start)
}
