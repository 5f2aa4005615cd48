package abridged

import (
	"path/filepath"
	"slices"
	"strings"
)

// kind is what a file's name says of its text. It decides the cases that the text leaves open.
type kind int

const (
	unknown kind = iota
	// source never starts a line with a number and a tab.
	source
	// table often does.
	table
	// prose may quote an abridged example.
	prose
)

const sourceExtensions = `bash c cc cjs clj cpp cs css cxx dart el erl ex exs go gradle groovy h hpp hs html java jl js
	json jsx kt less lua m mjs mk ml nix php pl proto ps1 py r rb rs scala scss sh sql svelte swift tf toml ts tsx
	vim vue xml yaml yml zig zsh`

func kindOf(path string) kind {
	among := func(extensions string) bool {
		return slices.Contains(strings.Fields(extensions), strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	}
	switch {
	case among(sourceExtensions):
		return source
	case among("tsv tab csv"):
		return table
	case among("md mdx markdown rst adoc org txt"):
		return prose
	}
	return unknown
}
