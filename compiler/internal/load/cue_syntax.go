package load

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/ast/astutil"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/runtime/registry"
)

// reported is the message of the error that stands in for an unknown name, so
// that the rest of a package can still be checked.
const reported = "reported elsewhere"

var (
	typeNames = strings.Fields("string int number float bool bytes rune uint " +
		"int8 int16 int32 int64 int128 uint8 uint16 uint32 uint64 uint128 float32 float64")
	funcNames = strings.Fields("_ len close and or div mod quo rem error matchN matchIf self validate")
	packages  = strings.Fields("strings list struct math time regexp net path strconv uuid " +
		"encoding/json encoding/yaml encoding/base64 encoding/hex encoding/csv encoding/toml " +
		"math/bits text/template text/tabwriter html crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 crypto/hmac")
	// JSON Schema's and other languages' names for CUE's types.
	otherNames = map[string]string{
		"integer": "int", "boolean": "bool", "str": "string", "text": "string", "any": "_",
		"array": "[...string]", "object": "{...}", "nil": "null",
	}
)

// IsPredeclared reports whether CUE gives the name a meaning: a type, a function or a package.
func IsPredeclared(name string) bool {
	isPackage := func(path string) bool { return path == name || strings.HasSuffix(path, "/"+name) }
	if slices.Contains(typeNames, name) || slices.Contains(funcNames, name) {
		return true
	}
	return slices.ContainsFunc(packages, isPackage)
}

// inspect refuses what could reach outside the file, and notes references to fields.
func (p *Package) inspect(file *ast.File, otherwise diag.Pos) bool {
	mark := p.diags.Mark()
	depth := 0
	var idents []*ast.Ident
	fields := map[ast.Node]*ast.Field{}
	ast.Walk(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Attribute:
			if name, _ := n.Split(); name == "extern" || name == "embed" {
				p.diags.Errorf(p.Pos(n.Pos(), otherwise), "no-outside-access",
					"a definition cannot read files or run programs; remove @%s and write the value here", name)
			}
		case *ast.ImportSpec:
			if path, _ := strconv.Unquote(n.Path.Value); !slices.Contains(packages, path) {
				p.diags.Errorf(p.Pos(n.Pos(), otherwise), "no-outside-access",
					"only CUE's pure standard packages can be imported; "+
						"to share values, put the files in one folder%s", registry.Suggest(path, packages))
			}
		case *ast.Field:
			fields[n.Value] = n
			p.noteComments(n)
		case *ast.Ident:
			if _, inStruct := n.Scope.(*ast.StructLit); inStruct {
				idents = append(idents, n)
			}
		case *ast.StructLit, *ast.ListLit:
			if depth == maxDepth {
				tooDeep(p.Pos(n.Pos(), otherwise), p.diags)
				return false
			}
			depth++
		}
		return true
	}, func(n ast.Node) {
		switch n.(type) {
		case *ast.StructLit, *ast.ListLit:
			depth--
		}
	})
	for _, ident := range slices.Backward(idents) {
		if field := fields[ident.Node]; field != nil && ast.Node(field.Label) != ident {
			p.referred[field], p.referred[field.Value] = ident, ident
		}
	}
	return !p.diags.ErrorsSince(mark)
}

// resolve reports every unknown name, where CUE would give up on the whole
// package. With a file missing, an unknown name may well be one of its own.
func (p *Package) resolve(files []*ast.File, quiet bool) {
	declared := map[string]bool{}
	for _, file := range files {
		for _, decl := range file.Decls {
			if field, ok := decl.(*ast.Field); ok {
				name, _, _ := ast.LabelName(field.Label)
				declared[name] = true
			}
		}
	}
	for _, file := range files {
		p.replaceDocumentType(file, declared[documentType])
		unknown := map[ast.Node]bool{}
		for _, ident := range file.Unresolved {
			if declared[ident.Name] || IsPredeclared(ident.Name) || strings.HasPrefix(ident.Name, "__") {
				continue
			}
			unknown[ident] = true
			if !quiet {
				hint := hintForName(ident.Name, declared)
				p.diags.Errorf(p.Pos(ident.Pos(), p.fallback), "unknown-name", "unknown name %s%s", ident.Name, hint)
			}
		}
		if len(unknown) > 0 {
			replaceWithErrors(file, unknown)
		}
	}
}

func hintForName(name string, declared map[string]bool) string {
	if inCUE, ok := otherNames[name]; ok {
		return "; CUE writes " + inCUE
	}
	if name == "output" || name == "input" {
		return "; an expression is a string, so put it in quotes"
	}
	return registry.Suggest(name, slices.Concat(slices.Sorted(maps.Keys(declared)), typeNames, []string{documentType}))
}

func replaceWithErrors(file *ast.File, unknown map[ast.Node]bool) {
	file.Unresolved = slices.DeleteFunc(file.Unresolved, func(ident *ast.Ident) bool { return unknown[ident] })
	astutil.Apply(file, nil, func(c astutil.Cursor) bool {
		if unknown[c.Node()] {
			c.Replace(ast.NewCall(ast.NewIdent("error"), ast.NewString(reported)))
		}
		return true
	})
}

// checkRepeats finds a command that is declared twice. CUE would merge the
// two, which is right only for parts such as examples kept in another file.
func (p *Package) checkRepeats(files []*ast.File) {
	first := map[string]diag.Pos{}
	for _, file := range files {
		for _, commands := range structsAt(file.Decls, "commands") {
			commands.Elts = slices.DeleteFunc(commands.Elts, func(decl ast.Decl) bool {
				name, body := structField(decl)
				if body == nil || !slices.ContainsFunc(body.Elts, isDescription) {
					return false
				}
				at := p.Pos(decl.Pos(), p.fallback)
				earlier, repeated := first[name]
				if repeated {
					p.diags.Errorf(at, "repeated-command",
						"the command %s is declared twice; it was first declared at %s", name, earlier)
				} else {
					first[name] = at
				}
				return repeated
			})
		}
	}
}

func structsAt(decls []ast.Decl, key string) []*ast.StructLit {
	var found []*ast.StructLit
	for _, decl := range decls {
		if name, body := structField(decl); name == key && body != nil {
			found = append(found, body)
		}
	}
	return found
}

func structField(decl ast.Decl) (string, *ast.StructLit) {
	field, ok := decl.(*ast.Field)
	if !ok {
		return "", nil
	}
	name, _, err := ast.LabelName(field.Label)
	body, _ := field.Value.(*ast.StructLit)
	if err != nil {
		return "", nil
	}
	return name, body
}

func isDescription(decl ast.Decl) bool {
	name, _ := structField(decl)
	return name == "description"
}
