package gousers

import (
	"context"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
)

// module reads a project's Go files as they are needed, each once.
type module struct {
	read   func(path string) ([]byte, error)
	texts  map[string]string
	parsed map[string]*file
	// walked has the files under a project's top.
	walked map[string][]string
}

func newModule(read func(path string) ([]byte, error)) module {
	return module{read: read, texts: map[string]string{}, parsed: map[string]*file{}, walked: map[string][]string{}}
}

func (m *module) text(name string) string {
	if _, known := m.texts[name]; !known {
		content, _ := m.read(name) // What cannot be read counts as empty.
		m.texts[name] = string(content)
	}
	return m.texts[name]
}

func (m *module) file(name string) *file {
	if m.parsed[name] == nil {
		m.parsed[name] = parse(name, m.text(name))
	}
	return m.parsed[name]
}

func (m *module) packageOf(name string) string {
	tree, _ := parser.ParseFile(token.NewFileSet(), "", m.text(name), parser.PackageClauseOnly)
	return tree.Name.Name
}

// importOf tells whether a file imports a package, and the name that it gives it, if any.
func (m *module) importOf(name, importPath string) (alias string, imports bool) {
	if strings.Contains(m.text(name), importPath) {
		alias, imports = m.file(name).imports[importPath]
	}
	return alias, imports
}

// nearest returns the closest folder at or above one that has a file, or "".
func (m *module) nearest(dir, name string) string {
	for ; m.text(filepath.Join(dir, name)) == ""; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// pathOf returns the import path of a folder, and the top of its module. Outside a module both are "".
func (m *module) pathOf(dir string) (importPath, top string) {
	if top = m.nearest(dir, "go.mod"); top == "" {
		return "", ""
	}
	name := modfile.ModulePath([]byte(m.text(filepath.Join(top, "go.mod"))))
	return path.Join(name, filepath.ToSlash(strings.TrimPrefix(dir, top))), top
}

func ignored(name string) bool { return name[0] == '.' || name[0] == '_' || name == "testdata" }

func isSource(name string) bool { return strings.HasSuffix(name, ".go") && !ignored(name) }

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// in returns the Go files of a folder.
func in(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // A folder that is gone has none.
	for _, entry := range entries {
		if name := entry.Name(); isSource(name) {
			names = append(names, filepath.Join(dir, name))
		}
	}
	return names
}

// around returns the Go files of a module, or of all in its go.work. Git may ignore generated ones, so it is not asked.
func (m *module) around(ctx context.Context, top string) []string {
	work := m.nearest(top, "go.work")
	if work != "" {
		top = work
	}
	if m.walked[top] != nil {
		return m.walked[top]
	}
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error { // It fails only with ctx.
		switch {
		case err != nil || name == top:
		case !entry.IsDir():
			if isSource(entry.Name()) {
				m.walked[top] = append(m.walked[top], name)
			}
		case ignored(entry.Name()), entry.Name() == "vendor", entry.Name() == "node_modules",
			work == "" && m.text(filepath.Join(name, "go.mod")) != "":
			return fs.SkipDir
		}
		return ctx.Err()
	})
	return m.walked[top]
}

// builds tells whether a file is built on this system. For any other, gopls would load the project once more.
func (m *module) builds(name string) bool {
	system := build.Default
	system.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(m.text(name))), nil }
	matches, _ := system.MatchFile(filepath.Split(name))
	return matches
}
