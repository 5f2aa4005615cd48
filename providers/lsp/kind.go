package lsp

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentls/internal/base/environ"
	"agentls/internal/base/settings"
	"agentls/session/language"
	"agentls/session/workspace"
)

// A kind is a language server's program, with the ways in which it departs from the others.
// Only name, command and files are needed.
type kind struct {
	name    string
	command []string
	// dir is where a relative command starts, or "" for the session's folder.
	dir   string
	files []string
	// off tells why the settings keep it from being used, or is "".
	off string

	// markers are the files that make a folder a project.
	markers []string
	// module is such a file too, of which the nearest counts and not the outermost. It may be "".
	module string
	// manifests are the globs of other files that it reads.
	manifests []string
	// ignores tells that it does not check a file, given from the project's top.
	ignores func(name string) bool
	// missing tells why a program that is on the PATH will not start, or returns nil.
	missing func(env environ.Env, program string) error
	// env returns more variables.
	env func(env environ.Env) []string
	// options are its initializationOptions, and config the sections that it may ask for.
	options object
	config  func(env environ.Env, root string) object

	// loaded waits until it knows the project's files.
	loaded func(ctx context.Context, s *server) error
	// notice has it take in the changes on disk for which a notification is not enough.
	notice func(s *server, files Files, changes changes) error
	// whole tells that it reports the errors of all its project, also of files that are not open.
	whole bool
	// savedOnly are the globs of files whose unsaved text it does not take for all purposes.
	savedOnly []string
	// seeks are the methods that find a name only in files that are open, or near one that is.
	seeks []language.Method
	// listsFiles names the files with which a project frees it from that.
	listsFiles []string

	// check waits for fresh diagnostics. Without it they are pulled, or else awaited.
	check func(ctx context.Context, s *server, paths []string, found *findings) error
	// pushes tells that it publishes diagnostics for each version of a document.
	pushes bool
}

// object is a JSON object to send.
type object = map[string]any

func known() []kind { return []kind{gopls(), typescript(), pyright(), rustAnalyzer(), clangd()} }

// kinds returns the servers of the settings, and after them the other known ones.
func kinds(set settings.Settings) (all []kind) {
	rest := known()
	for _, name := range slices.Sorted(maps.Keys(set.LanguageServers)) {
		k := kind{name: name}
		if i := slices.IndexFunc(rest, func(k kind) bool { return k.name == name }); i >= 0 {
			k = rest[i]
			rest = slices.Delete(rest, i, i+1)
		}
		all = append(all, k.with(set.LanguageServers[name]))
	}
	for _, k := range rest {
		if !set.DetectLanguageServers {
			k.off = "the setting detect_language_servers is false"
		}
		all = append(all, k)
	}
	return all
}

func (k kind) with(table settings.LanguageServer) kind {
	if len(table.Command) > 0 {
		k.command, k.dir = table.Command, table.Dir
	}
	if len(table.Files) > 0 {
		k.files = table.Files
	}
	switch {
	case table.Disabled:
		k.off = k.name + " is disabled in the settings"
	case len(k.command) == 0 || len(k.files) == 0:
		k.off = fmt.Sprintf("[language_servers.%s] needs both command and files", k.name)
	}
	return k
}

// matches tells whether one of the globs covers a file. Those with a slash start at top.
func matches(globs []string, top, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		name := filepath.Base(path)
		if strings.Contains(glob, "/") {
			name, _ = workspace.Within(top, path)
		}
		return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "./"), name)
	})
}

// languageIDs are LSP's names of the languages that are not called as their files end.
var languageIDs = map[string]string{
	"ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "typescriptreact",
	"js": "javascript", "mjs": "javascript", "cjs": "javascript", "jsx": "javascriptreact",
	"py": "python", "pyi": "python", "rs": "rust", "rb": "ruby", "cs": "csharp", "kt": "kotlin", "hs": "haskell",
	"ex": "elixir", "exs": "elixir", "ml": "ocaml", "sh": "shellscript", "md": "markdown", "yml": "yaml",
	"h": "c", "cc": "cpp", "cxx": "cpp", "hh": "cpp", "hpp": "cpp", "hxx": "cpp",
}

func languageID(path string) string {
	ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if id, named := languageIDs[ending]; named {
		return id
	}
	return ending
}
