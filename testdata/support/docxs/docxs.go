// Package docxs writes small Word files and zip archives for tests. Start at File.
package docxs

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"
)

// File returns a Word file with a body, and further parts as pairs of a name and a content. The body refers to a part
// by its name. Elements need no namespace.
func File(body string, parts ...string) []byte {
	files := []string{"word/document.xml", "<document><body>" + body + "</body></document>"}
	var links string
	for i := 0; i < len(parts); i += 2 {
		kind := strings.TrimSuffix(parts[i], path.Ext(parts[i]))
		links += fmt.Sprintf(`<Relationship Id=%q Type="kinds/%s" Target=%[1]q/>`, parts[i], kind)
		files = append(files, "word/"+parts[i], parts[i+1])
	}
	return Zip(append(files, "word/_rels/document.xml.rels", "<Relationships>"+links+"</Relationships>")...)
}

// Zip returns an archive of pairs of a name and a content.
func Zip(files ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		file, _ := archive.Create(files[i]) // writing to a buffer cannot fail
		_, _ = io.WriteString(file, files[i+1])
	}
	_ = archive.Close()
	return out.Bytes()
}
