package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A mark is a request for one tool.
type mark struct {
	pos        token.Pos // where its mistakes are reported
	fn         *types.Func
	receiver   types.Type // nil for a function
	directives []directive

	// A detached mark stands alone and names its function with for=. Any text
	// in its comment describes the tool.
	detached bool
	comment  *ast.CommentGroup
}

// marks returns the marks in pkg, in source order. It reports the directives
// that stand where they mean nothing.
func (p *program) marks(pkg *packages.Package) []mark {
	var marks []mark
	for _, file := range pkg.Syntax {
		finder := markFinder{program: p, pkg: pkg, file: file, read: map[*ast.CommentGroup]bool{}}
		finder.find()
		slices.SortStableFunc(finder.marks, func(a, b mark) int { return int(a.pos - b.pos) })
		marks = append(marks, finder.marks...)
	}
	p.checkUnbuiltFiles(pkg)
	return marks
}

// A markFinder finds the marks in one file.
type markFinder struct {
	*program
	pkg   *packages.Package
	file  *ast.File
	read  map[*ast.CommentGroup]bool // the comments that belong to a function or a type
	marks []mark
}

func (f *markFinder) find() {
	for _, decl := range f.file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			f.function(decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					f.enumDirective(decl, spec)
					f.interfaceMethods(spec)
				}
			}
		}
	}
	for _, group := range f.file.Comments {
		if !f.read[group] && len(directives(group)) > 0 {
			f.detached(group)
		}
	}
}

// take returns the directives in doc, which may be nil, and notes it as read.
func (f *markFinder) take(doc *ast.CommentGroup) []directive {
	f.read[doc] = true
	return directives(present(doc)...)
}

func (f *markFinder) function(decl *ast.FuncDecl) {
	found := f.take(decl.Doc)
	if len(found) == 0 {
		return
	}
	name := decl.Name.Name
	fn, _ := f.pkg.TypesInfo.Defs[decl.Name].(*types.Func)
	isInit := decl.Recv == nil && name == "init"
	if fn == nil || name == "_" || isInit {
		f.errorf(decl.Name.Pos(), "%s cannot be called, so it cannot be a tool", name)
		return
	}
	m := mark{pos: fn.Pos(), fn: fn, directives: found}
	if receiver := fn.Signature().Recv(); receiver != nil {
		m.receiver = deref(receiver.Type())
	} else if decl.Recv != nil {
		m.receiver = types.Typ[types.Invalid]
	}
	f.marks = append(f.marks, m)
}

func (f *markFinder) interfaceMethods(spec *ast.TypeSpec) {
	methods, isInterface := spec.Type.(*ast.InterfaceType)
	declared := f.pkg.TypesInfo.Defs[spec.Name]
	if !isInterface || declared == nil || spec.Assign.IsValid() {
		return
	}
	for _, method := range methods.Methods.List {
		if len(method.Names) == 0 {
			continue // an embedded interface
		}
		fn, ok := f.pkg.TypesInfo.Defs[method.Names[0]].(*types.Func)
		if !ok {
			continue
		}
		if found := f.take(method.Doc); len(found) > 0 {
			f.marks = append(f.marks, mark{pos: fn.Pos(), fn: fn, receiver: declared.Type(), directives: found})
		}
	}
}

// enumDirective checks a //toolbelt:enum on a type. It takes effect in enumOf.
func (f *markFinder) enumDirective(decl *ast.GenDecl, spec *ast.TypeSpec) {
	for _, group := range typeComments(decl, spec) {
		found := directives(group)
		declared := f.pkg.TypesInfo.Defs[spec.Name]
		if len(found) != 1 || found[0].verb != "enum" || declared == nil {
			continue
		}
		f.read[group] = true
		if found[0].rest != "" {
			f.errorf(found[0].pos, "//toolbelt:enum takes no options; the type's constants are its values")
		} else if len(f.constants(declared.Type(), f.pkg.Types)) == 0 {
			f.errorf(found[0].pos, "%s has no string or integer constants that JSON can spell", spec.Name.Name)
		}
	}
}

// detached reads a comment that belongs to no function. Each //toolbelt:tool in
// it must name one, and takes the directives below it.
func (f *markFinder) detached(group *ast.CommentGroup) {
	var marks []mark
	for _, d := range directives(group) {
		if d.verb != "tool" && len(marks) > 0 {
			last := &marks[len(marks)-1]
			last.directives = append(last.directives, d)
			continue
		}
		m, err := f.resolve(d)
		if err != nil {
			f.errorf(d.pos, "%v", err)
			return
		}
		m.comment = group
		marks = append(marks, m)
	}
	switch {
	case f.documentsDeclaration(group):
		f.errorf(marks[0].pos, "a directive with for= stands alone; put a blank line below it")
	case len(marks) > 1 && prose(group) != "":
		f.errorf(marks[1].pos, "this comment has text and several tools; put a blank line between them, so that each has its own")
	default:
		f.marks = append(f.marks, marks...)
	}
}

func (f *markFinder) documentsDeclaration(group *ast.CommentGroup) bool {
	return group == f.file.Doc || slices.ContainsFunc(f.file.Decls, func(decl ast.Decl) bool {
		general, ok := decl.(*ast.GenDecl)
		return ok && general.Doc == group
	})
}

// resolve finds what a directive names: for=[package.]Function or for=[package.]Type.Method.
func (f *markFinder) resolve(d directive) (mark, error) {
	m := mark{pos: d.pos, directives: []directive{d}, detached: true}
	if d.verb == "enum" {
		return m, errors.New("//toolbelt:enum belongs in the doc comment of a type")
	}
	if d.verb != "tool" || !strings.Contains(strings.ToLower(d.rest), "for=") {
		return m, fmt.Errorf("//toolbelt:%s belongs in the doc comment of a function or method, with no blank line before func", d.verb)
	}
	options, err := parseOptions(d.rest)
	if err != nil {
		return m, err
	}

	// A receiver may be written as Go writes it, as in (*sql.DB).Ping.
	parts := strings.Split(strings.NewReplacer("(", "", "*", "", ")", "").Replace(options.target), ".")
	home := f.pkg.Types
	if len(parts) > 1 && home.Scope().Lookup(parts[0]) == nil {
		home = f.imported(parts[0])
		if home == nil {
			return m, fmt.Errorf("for=%s: this package has no type or import named %s; a blank import will do", options.target, parts[0])
		}
		parts = parts[1:]
	}
	found := home.Scope().Lookup(parts[0])
	if found == nil || !canName(f.pkg.Types, found) {
		return m, fmt.Errorf("for=%s: package %s has no %s that this one can use", options.target, home.Name(), parts[0])
	}
	if _, isType := found.(*types.TypeName); isType && len(parts) == 2 {
		m.receiver = found.Type()
		found, _, _ = types.LookupFieldOrMethod(m.receiver, true, f.pkg.Types, parts[1])
	} else if len(parts) > 1 {
		found = nil
	}
	m.fn, _ = found.(*types.Func)
	if m.fn == nil {
		return m, fmt.Errorf("for=%s: there is no such function or method", options.target)
	}
	return m, nil
}

// imported returns the package that this file, or else another, imports by name.
func (f *markFinder) imported(name string) *types.Package {
	for _, file := range slices.Concat([]*ast.File{f.file}, f.pkg.Syntax) {
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			pkg := f.pkg.Imports[path]
			if pkg == nil {
				continue
			}
			importedAs := pkg.Name
			if spec.Name != nil && spec.Name.Name != "_" {
				importedAs = spec.Name.Name
			}
			if importedAs == name {
				return pkg.Types
			}
		}
	}
	return nil
}

// checkUnbuiltFiles reports the tools in files that some builds leave out.
func (p *program) checkUnbuiltFiles(pkg *packages.Package) {
	tests, _ := filepath.Glob(filepath.Join(pkg.Dir, "*_test.go"))
	for _, name := range slices.Concat(pkg.GoFiles, pkg.IgnoredFiles, tests) {
		file, _ := parser.ParseFile(p.fset, name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if file == nil {
			continue
		}
		found := directives(file.Comments...)
		if len(found) > 0 && (slices.Contains(pkg.IgnoredFiles, name) || !isAlwaysBuilt(name, file)) {
			p.errorf(found[0].pos, "a tool cannot be in a test file or under a build constraint, because %s is always built", outputName)
		}
	}
}

func isAlwaysBuilt(name string, file *ast.File) bool {
	isConstraint := func(c *ast.Comment) bool { return constraint.IsGoBuild(c.Text) }
	for _, group := range file.Comments {
		if group.Pos() < file.Package && slices.ContainsFunc(group.List, isConstraint) {
			return false
		}
	}
	noPlatform := build.Context{GOOS: "none", GOARCH: "none"}
	match, _ := noPlatform.MatchFile(filepath.Split(name))
	return match && !strings.HasSuffix(name, "_test.go")
}
