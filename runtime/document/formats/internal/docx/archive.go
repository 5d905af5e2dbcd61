package docx

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/document"
)

// These bound the memory of a file's trees, and the stack of what walks them.
const (
	maxElements = 5_000_000
	maxDepth    = 200
)

// archive gives a file's parts. After the first failure it keeps that error, and all parts are empty.
type archive struct {
	ctx      context.Context
	files    map[string]*zip.File
	unpacked *atomic.Int64
	elements int
	err      error
}

func openArchive(ctx context.Context, data []byte, unpacked *atomic.Int64) (*archive, error) {
	zipped, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if zipped == nil {
		return nil, damaged(err)
	}
	a := &archive{ctx: ctx, files: map[string]*zip.File{}, unpacked: unpacked}
	for _, file := range zipped.File {
		a.files[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	return a, nil
}

func damaged(cause error) error {
	return fmt.Errorf("it is a damaged DOCX file (%w); open it in Word and save it again", cause)
}

func (a *archive) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// bytes returns nil for a part that is not there.
func (a *archive) bytes(name string) []byte {
	file := a.files[strings.ToLower(name)]
	if file == nil || a.err != nil {
		return nil
	}
	// The library refuses a part that is larger than it claims.
	size := int64(min(file.UncompressedSize64, document.MaxUnpacked+1))
	if a.unpacked.Add(size) > document.MaxUnpacked {
		a.fail(fmt.Errorf("it unpacks to more than the limit of %d MiB; split it", document.MaxUnpacked>>20))
		return nil
	}
	var data []byte
	content, err := file.Open()
	if err == nil {
		data, err = io.ReadAll(content)
	}
	if err != nil {
		a.fail(damaged(fmt.Errorf("%s: %w", name, err)))
	}
	return data
}

// tree returns the root element of a part, or nil.
func (a *archive) tree(name string) *node {
	decoder := xml.NewDecoder(document.NewReader(bytes.NewReader(a.bytes(name))))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	open := []*node{{}}
	for a.err == nil {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0].first()
		}
		if err != nil {
			a.fail(damaged(fmt.Errorf("%s: %w", name, err)))
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			n := &node{name: token.Name.Local, attributes: token.Attr}
			parent.children, open = append(parent.children, n), append(open, n)
			a.count(len(open))
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if parent.name == "t" {
				parent.text = append(parent.text, token...)
			}
		}
	}
	return nil
}

func (a *archive) count(depth int) {
	if a.elements++; a.elements > maxElements || depth > maxDepth+1 {
		a.fail(fmt.Errorf("it has more than the limit of 5,000,000 XML elements, or %d levels; split it", maxDepth))
	}
	a.fail(a.ctx.Err())
}

// links returns the parts that a part refers to, by their ids and by their kinds, such as "styles".
func (a *archive) links(part string) map[string]string {
	folder, name := path.Split(part)
	links := map[string]string{}
	for link := range a.tree(folder + "_rels/" + name + ".rels").all("Relationship") {
		target := link.get("Target")
		if unescaped, err := url.PathUnescape(target); err == nil {
			target = unescaped
		}
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		target = strings.TrimPrefix(target, "/")
		links[link.get("Id")], links[path.Base(link.get("Type"))] = target, target
	}
	return links
}

// node is an element, without its namespace, which differs between strict and usual files. Its methods take nil.
type node struct {
	name       string
	attributes []xml.Attr
	children   []*node
	text       []byte
}

func (n *node) first() *node {
	if n == nil || len(n.children) == 0 {
		return nil
	}
	return n.children[0]
}

// child follows a path of names.
func (n *node) child(names ...string) *node {
	if n == nil || len(names) == 0 {
		return n
	}
	for _, c := range n.children {
		if c.name == names[0] {
			return c.child(names[1:]...)
		}
	}
	return nil
}

// all gives the elements of a name at any depth, but not those inside one of them.
func (n *node) all(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) { n.search(name, yield) }
}

func (n *node) search(name string, yield func(*node) bool) bool {
	if n == nil {
		return true
	}
	for _, c := range n.children {
		if c.name == name && !yield(c) || c.name != name && !c.search(name, yield) {
			return false
		}
	}
	return true
}

func (n *node) get(attribute string) string {
	if n != nil {
		for _, a := range n.attributes {
			if a.Name.Local == attribute {
				return a.Value
			}
		}
	}
	return ""
}

func (n *node) value() string { return n.get("val") }

func (n *node) number(otherwise int) int {
	if given, err := strconv.Atoi(n.value()); err == nil {
		return given
	}
	return otherwise
}

// on reports whether a switch is there and not turned off.
func (n *node) on() bool {
	return n != nil && n.value() != "0" && n.value() != "false" && n.value() != "off"
}
