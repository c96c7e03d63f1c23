package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// notProduct are the folders whose code no user meets.
var notProduct = []string{"bench", "testdata", "testkit", "node_modules", "system"}

// listSource lists the Go names that another module can import, and the JSON
// fields and routes of every package.
func listSource(t *testing.T, root string, l listing) {
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (slices.Contains(notProduct, entry.Name()) || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		public := file.Name.Name != "main" && !strings.Contains(filepath.ToSlash(path[len(root):]), "/internal/")
		pkg := filepath.Base(filepath.Dir(path))
		for _, decl := range file.Decls {
			if public {
				listNames(pkg, decl, l)
			}
			listWire(pkg, decl, l)
		}
		return nil
	}))
}

func listNames(pkg string, decl ast.Decl, l listing) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		owner := ""
		if decl.Recv != nil {
			owner, _, _ = strings.Cut(strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*"), "[")
			owner += "."
		}
		if decl.Name.IsExported() && (owner == "" || ast.IsExported(owner)) {
			l.add("go %s.%s%s %s", pkg, owner, decl.Name, typeText(decl.Type))
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					if name.IsExported() {
						l.add("go %s.%s %s", pkg, name, decl.Tok)
					}
				}
			case *ast.TypeSpec:
				if spec.Name.IsExported() {
					listType(pkg+"."+spec.Name.Name, spec.Type, l)
				}
			}
		}
	}
}

func listType(name string, definition ast.Expr, l listing) {
	s, ok := definition.(*ast.StructType)
	if !ok { // an interface is one line, since a new method breaks those who implement it
		l.add("go %s type %s", name, typeText(definition))
		return
	}
	l.add("go %s type struct", name)
	for _, field := range s.Fields.List {
		if text := typeText(field.Type); len(field.Names) == 0 && ast.IsExported(text[strings.LastIndexAny(text, "*.")+1:]) {
			l.add("go %s embeds %s", name, text)
		}
		for _, n := range field.Names {
			if n.IsExported() {
				l.add("go %s.%s %s", name, n, typeText(field.Type))
			}
		}
	}
}

// typeText spells a type without the names of parameters, which are no promise.
func typeText(e ast.Expr) string {
	ast.Inspect(e, func(n ast.Node) bool {
		if f, ok := n.(*ast.FuncType); ok {
			for _, list := range []*ast.FieldList{f.Params, f.Results} {
				if list == nil {
					continue
				}
				var bare []*ast.Field
				for _, field := range list.List {
					bare = append(bare, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
				}
				list.List = bare
			}
		}
		return true
	})
	return types.ExprString(e)
}

var route = regexp.MustCompile(`^(GET|POST|PUT|PATCH|DELETE) /\S*$`)

// listWire finds JSON fields in struct tags and in literal maps, and routes in
// strings such as "GET /path" and in calls whose first arguments are those two parts.
func listWire(pkg string, decl ast.Decl, l listing) {
	owner, texts := pkg, map[string][]string{}
	ast.Inspect(decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.TypeSpec:
			owner = pkg + "." + n.Name.Name
		case *ast.ValueSpec:
			if len(n.Names) == 1 && len(n.Values) == 1 {
				texts[n.Names[0].Name] = textsOf(n.Values[0], texts)
			}
		case *ast.Field:
			if n.Tag != nil {
				if name, _, _ := strings.Cut(reflect.StructTag(unquoted(n.Tag)).Get("json"), ","); name != "" && name != "-" {
					l.add("json %s %s", owner, name)
				}
			}
		case *ast.CompositeLit:
			if n.Type != nil && types.ExprString(n.Type) == "map[string]any" {
				for _, key := range literalKeys(n) {
					l.add("json %s %s", pkg, key)
				}
			}
		case *ast.RangeStmt:
			if key, ok := n.Key.(*ast.Ident); ok {
				texts[key.Name] = literalKeys(n.X)
			}
		case *ast.CallExpr:
			if len(n.Args) < 2 {
				break
			}
			first := textsOf(n.Args[0], texts)
			for _, text := range append(joined(first, " ", textsOf(n.Args[1], texts)), first...) {
				if route.MatchString(text) {
					l.add("route %s %s", pkg, text)
				}
			}
		}
		return true
	})
}

// textsOf works out the strings that literals, known names and HTTP methods can make.
func textsOf(e ast.Expr, known map[string][]string) []string {
	switch e := e.(type) {
	case *ast.BasicLit:
		return []string{unquoted(e)}
	case *ast.Ident:
		return known[e.Name]
	case *ast.BinaryExpr:
		return joined(textsOf(e.X, known), "", textsOf(e.Y, known))
	case *ast.SelectorExpr:
		if method, ok := strings.CutPrefix(types.ExprString(e), "http.Method"); ok {
			return []string{strings.ToUpper(method)}
		}
	}
	return nil
}

func joined(heads []string, separator string, tails []string) (all []string) {
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+separator+tail)
		}
	}
	return all
}

// literalKeys returns the keys of a literal map that are written out.
func literalKeys(e ast.Expr) (keys []string) {
	if literal, ok := e.(*ast.CompositeLit); ok {
		for _, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				keys = append(keys, textsOf(pair.Key, nil)...)
			}
		}
	}
	return keys
}

func unquoted(literal *ast.BasicLit) string {
	text, _ := strconv.Unquote(literal.Value) // a number gives ""
	return text
}

func TestListSource_FindsEachKindOfPromise(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"lib/a.go": `package lib
			const Limit, hidden = 1, 2
			type Clip struct { Span; Start, end int ` + "`json:\"start_s,omitempty\"`" + ` }
			func (c *Clip) Cut(from, to int) (err error)
			func (c *clip) Hidden()`,
		"lib/a_test.go": `package lib; func TestOnly()`,
		"internal/web/a.go": `package web
			func Routes() {
				const one = "/files/{id}"
				add(http.MethodPut, one+"/name", nil)
				for path, h := range map[string]handler{"/a": a, "/b": b} { add("GET", one+path, h) }
				mux.Handle("GET /status", reply(map[string]any{"up": true}))
			}`,
	} {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	got := listing{}
	listSource(t, root, got)
	want := []string{
		"go lib.Clip embeds Span", "go lib.Clip type struct", "go lib.Clip.Cut func(int, int) error", "go lib.Clip.Start int", "go lib.Limit const",
		"json lib.Clip start_s", "json web up", "route web GET /files/{id}/a", "route web GET /files/{id}/b",
		"route web GET /status", "route web PUT /files/{id}/name",
	}
	if diff := cmp.Diff(want, got.without(nil)); diff != "" {
		t.Error(diff)
	}
}
