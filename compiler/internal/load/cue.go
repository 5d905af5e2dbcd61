package load

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/conductor/conductor/compiler/internal/diag"
)

// Package is CUE source that was evaluated together.
type Package struct {
	files    map[string]*diag.File
	fallback diag.Pos
	// referred maps a field, and its value, to a reference to it from within its struct.
	referred map[ast.Node]*ast.Ident
	// comments has those of each field, by the field and by its value.
	comments map[ast.Node][]*ast.CommentGroup
	// mentioned has the names that are used anywhere, and selected those that are used after a dot.
	mentioned, selected map[string]bool
	diags               *diag.List
}

// Pos returns the place of a CUE position, or otherwise if it is in no file of the package.
func (p *Package) Pos(at token.Pos, otherwise diag.Pos) diag.Pos {
	if file := p.files[at.Filename()]; file != nil {
		return diag.Pos{File: file, Offset: at.Offset()}
	}
	return otherwise
}

// ReferenceTo returns a name inside a struct that refers to this field of it, or nil.
func (p *Package) ReferenceTo(field cue.Value) *ast.Ident {
	_, parts := field.Expr()
	for _, part := range append(parts, field) {
		if ident := p.referred[part.Source()]; ident != nil {
			return ident
		}
	}
	return nil
}

// Comment returns what is written above or beside a field, or else the definition that it refers
// to. CUE's own Doc looks through every file of the package for each field.
func (p *Package) Comment(field cue.Value) string {
	op, parts := field.Expr()
	if op != cue.AndOp {
		parts = nil
	}
	for _, part := range slices.Concat([]cue.Value{field}, parts, []cue.Value{cue.Dereference(field)}) {
		var words []string
		for _, comment := range p.comments[part.Source()] {
			words = append(words, strings.Fields(comment.Text())...)
		}
		if words != nil {
			return strings.Join(words, " ")
		}
	}
	return ""
}

// noteComments gives the comment on `a: b: c` to b, as CUE does.
func (p *Package) noteComments(field *ast.Field) {
	all := slices.Concat(p.comments[field], ast.Comments(field), ast.Comments(field.Value))
	kept := slices.DeleteFunc(slices.Clone(all), func(g *ast.CommentGroup) bool { return !g.Doc })
	if len(kept) == 0 {
		kept = slices.DeleteFunc(all, func(g *ast.CommentGroup) bool { return !g.Line })
	}
	if inner, ok := field.Value.(*ast.StructLit); ok && !inner.Lbrace.IsValid() && len(inner.Elts) == 1 {
		p.comments[inner.Elts[0]], p.comments[field] = kept, nil
	} else if len(kept) > 0 {
		p.comments[field], p.comments[field.Value] = kept, kept
	}
}

func newPackage(fallback diag.Pos, diags *diag.List) *Package {
	return &Package{
		files: map[string]*diag.File{}, fallback: fallback, diags: diags,
		referred: map[ast.Node]*ast.Ident{}, comments: map[ast.Node][]*ast.CommentGroup{},
		mentioned: map[string]bool{}, selected: map[string]bool{},
	}
}

func parseCUE(files []*diag.File, diags *diag.List) []*Node {
	p := newPackage(diag.Whole(files[0].Path), diags)
	var syntax []*ast.File
	for _, file := range files {
		p.files[file.Path] = file
		if parsed := p.parse(file.Path, file.Text, diag.Whole(file.Path)); parsed != nil {
			syntax = append(syntax, parsed)
		}
	}
	if len(syntax) == 0 {
		return nil
	}
	p.checkRepeats(syntax)
	p.resolve(syntax, len(syntax) < len(files))
	root := p.node(p.evaluate(cuecontext.New(), syntax), p.fallback, nil)
	root.Package = p
	return []*Node{root}
}

func (p *Package) parse(name, text string, otherwise diag.Pos) *ast.File {
	parsed, err := parser.ParseFile(name, text, parser.ParseComments)
	if err != nil {
		p.Report(err, "syntax", otherwise)
		return nil
	}
	if !p.inspect(parsed, otherwise) {
		return nil
	}
	p.noteNames(parsed)
	// The files of a folder are one package, whatever their clauses say.
	parsed.Decls = slices.DeleteFunc(parsed.Decls, func(d ast.Decl) bool {
		clause, ok := d.(*ast.Package)
		if ok {
			isName := func(ident *ast.Ident) bool { return ident == clause.Name }
			parsed.Unresolved = slices.DeleteFunc(parsed.Unresolved, isName)
		}
		return ok
	})
	parsed.Decls = slices.Insert(parsed.Decls, 0, ast.Decl(&ast.Package{Name: ast.NewIdent("defs")}))
	return parsed
}

func (p *Package) evaluate(ctx *cue.Context, files []*ast.File) cue.Value {
	instance := build.NewContext().NewInstance("", nil)
	for _, file := range files {
		if err := instance.AddSyntax(file); err != nil {
			p.Report(err, "cue", p.fallback)
		}
	}
	return ctx.BuildInstance(instance, cue.InferBuiltins(true))
}

// CompileType evaluates a CUE type that a YAML or JSON string holds. It gives nil after a fault.
func CompileType(source string, at diag.Pos, diags *diag.List) *Node {
	var faults diag.List
	p := newPackage(at, &faults)
	var v cue.Value
	if parsed := p.parse("", "type: "+source, at); parsed != nil {
		p.resolve([]*ast.File{parsed}, false)
		root := p.evaluate(cuecontext.New(), []*ast.File{parsed})
		v = root.LookupPath(cue.ParsePath("type"))
		if !v.Exists() {
			p.Report(root.Err(), "cue", at)
		}
	}
	p.diags = diags
	if len(faults) > 0 {
		diags.Errorf(at, "bad-schema", "%q is not a CUE type: %s", source, whyNoType(source, faults))
		return nil
	}
	return &Node{Kind: Type, Pos: at, CUE: v, Package: p}
}

// whyNoType knows the usual mistake, a choice of bare words such as low | high.
func whyNoType(source string, faults diag.List) string {
	words := strings.Split(source, "|")
	severalUnknown := len(faults) > 1 && faults[0].Code == "unknown-name"
	if len(words) < 2 || !severalUnknown || strings.ContainsAny(source, `"[{(`) {
		return faults[0].Message
	}
	first, second := strings.TrimSpace(words[0]), strings.TrimSpace(words[1])
	if IsPredeclared(first) {
		return faults[0].Message
	}
	return `put each choice in double quotes, as in '"` + first + `" | "` + second + `"'`
}

// node turns a value into data, apart from the two schemas of each command.
func (p *Package) node(v cue.Value, near diag.Pos, path []string) *Node {
	n := &Node{Pos: p.valuePos(v, near)}
	if len(path) > maxDepth {
		return tooDeep(n.Pos, p.diags)
	}
	if len(path) == 3 && path[0] == "commands" && (path[2] == "input" || path[2] == "output") {
		return &Node{Kind: Type, Pos: n.Pos, CUE: v, Package: p}
	}
	v, _ = v.Default()
	if v.Kind() == cue.ListKind {
		n.Kind = List
		for items, _ := v.List(); items.Next(); {
			n.Items = append(n.Items, p.node(items.Value(), n.Pos, append(path, "[]")))
		}
		return n
	}
	// A struct with a faulty field is itself an error, yet its fields can be read.
	if fields, err := v.Fields(cue.Optional(true)); err == nil && (v.Kind() == cue.StructKind || v.Err() != nil) {
		n.CUE, n.Package = v, p
		p.members(n, fields, path)
		// An embedding or a comprehension that fails leaves the other fields, and must not pass unseen.
		if own := OwnError(v); own != nil && len(n.Members)+len(n.Items) > 0 {
			p.Report(own, "cue", n.Pos)
			n.Incomplete = true
		}
		if len(n.Members)+len(n.Items) > 0 || v.Err() == nil {
			return n
		}
	}
	return p.scalar(v, n.Pos)
}

func (p *Package) members(n *Node, fields *cue.Iterator, path []string) {
	n.Kind = Map
	for fields.Next() {
		selector := fields.Selector()
		if selector.ConstraintType() == cue.OptionalConstraint {
			continue
		}
		at := p.Pos(fields.Value().Pos(), n.Pos)
		if selector.LabelType() == cue.IndexLabel {
			n.Kind = List
			n.Items = append(n.Items, p.node(fields.Value(), at, append(path, "[]")))
			continue
		}
		key := selector.Unquoted()
		n.Members = append(n.Members, Member{key, at, p.node(fields.Value(), at, append(path, key))})
	}
}

func (p *Package) scalar(v cue.Value, at diag.Pos) *Node {
	n := &Node{Kind: Scalar, Pos: at, Package: p}
	switch v.Kind() {
	case cue.NullKind:
	case cue.BoolKind:
		n.Value, _ = v.Bool()
	case cue.StringKind:
		n.Value, _ = v.String()
	case cue.IntKind, cue.FloatKind:
		text, _ := v.MarshalJSON()
		return number(string(text), at, p.diags)
	case cue.BytesKind:
		n.Kind = Broken
		p.diags.Errorf(at, "changed-by-quoting",
			`in CUE, single quotes make bytes; write the text as "..." or #"..."#`)
	default:
		n.Kind = Broken
		if v.Err() == nil {
			p.diags.Errorf(at, "bad-value", "this needs a value, but %v is a type", v)
		} else if !Reported(v.Err()) {
			p.Report(v.Err(), "cue", at)
		}
	}
	return n
}

// valuePos prefers the literal that a value was written as, wherever that is.
func (p *Package) valuePos(v cue.Value, near diag.Pos) diag.Pos {
	for _, candidate := range []cue.Value{cue.Dereference(v), v} {
		source := candidate.Source()
		if field, ok := source.(*ast.Field); ok {
			source = field.Value
		}
		if source != nil && source.Pos().IsValid() {
			return p.Pos(source.Pos(), near)
		}
	}
	return p.Pos(v.Pos(), near)
}

// FieldPlaces returns the place of each field that a schema declares.
func (n *Node) FieldPlaces() map[string]diag.Pos {
	places := map[string]diag.Pos{}
	if n.Kind == Type {
		fields, err := n.CUE.Fields(cue.Optional(true))
		for err == nil && fields.Next() {
			places[fields.Selector().Unquoted()] = n.Package.Pos(fields.Value().Pos(), n.Pos)
		}
	}
	if kind := n.Get("type"); kind != nil && kind.Value == "object" && n.Get("properties") != nil {
		n = n.Get("properties")
	}
	for _, m := range n.Members {
		places[strings.TrimRight(m.Key, "?!")] = m.Pos
	}
	return places
}
