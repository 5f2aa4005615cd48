package lsp

import (
	"agentls/session/language"
)

func clangd() kind {
	return kind{
		// Its index would be written into the project.
		name: "clangd", command: []string{"clangd", "--background-index=false", "--log=error"},
		files:     []string{"*.{c,h,cc,cpp,cxx,hh,hpp,hxx}"},
		markers:   []string{"compile_commands.json", "compile_flags.txt", ".clangd", "CMakeLists.txt"},
		manifests: []string{"compile_commands.json", "compile_flags.txt", ".clangd"},
		seeks: []language.Method{
			language.Definition, language.References, language.Rename, language.WorkspaceSymbols,
		},
		savedOnly: []string{"*.{h,hh,hpp,hxx}"},
		pushes:    true,
	}
}
