package patch

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentls/session/replace"
)

// placeInBlock is place, but does not let a hunk that fits several places slip out of its function or class
// into a later one.
func placeInBlock(text *replace.Text, h Hunk, cursor int) (placement, error) {
	p, err := place(text, h, cursor)
	if len(h.Old) == 0 || len(h.Anchors) == 0 || h.AtEnd {
		return p, err
	}
	all := text.Find(h.Old)
	if len(all) < 2 {
		return p, err
	}
	inside, allBlocks := slices.Clone(all), true
	for _, anchor := range h.Anchors {
		blocks := blocksOf(text, anchor)
		allBlocks = allBlocks && len(blocks) > 0
		inside = slices.DeleteFunc(inside, func(at replace.Place) bool {
			holds := func(b block) bool { return b.holds(at.Line, len(h.Old)) }
			return len(blocks) > 0 && !slices.ContainsFunc(blocks, holds)
		})
	}
	isOutOfOrder := len(from(anchorPlaces(text, h.Anchors[0]), cursor)) == 0
	switch {
	case isOutOfOrder && allBlocks && len(inside) == 1:
		return placement{Hunk: h, Place: inside[0]}, nil
	case err != nil, slices.Contains(inside, p.Place), len(inside) == 0 && len(replace.Best(all)) == 1:
		return p, err
	}
	cause := fmt.Errorf("it fits at line %d, but that is not in the block of its line @@", p.Line+1)
	return placement{}, replace.Miss{Old: strings.Join(slices.Concat(h.Anchors, h.Old), "\n"), Cause: cause}
}

// block runs from a line such as "def f():" to the next of its kind that is no deeper, or to the end of the file.
type block struct{ start, next int }

// holds reports whether some lines start in the block, or have its first line among them.
func (b block) holds(line, count int) bool { return b.start < line+count && line < b.next }

// blocksOf returns none unless each line that an anchor names opens a block.
func blocksOf(text *replace.Text, anchor string) (blocks []block) {
	for _, place := range anchorPlaces(text, anchor) {
		if !opensBlock(text.Lines[place.Line:]) {
			return nil
		}
		b := block{start: place.Line, next: place.Line + 1}
		for ; b.next < len(text.Lines); b.next++ {
			if depth(text.Lines[b.next]) <= depth(text.Lines[b.start]) && opensBlock(text.Lines[b.next:]) {
				break
			}
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// opensBlock reports whether the first of some lines starts with a word, and has deeper lines or a brace after it.
func opensBlock(lines []string) bool {
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(lines[0])); !unicode.IsLetter(first) && first != '"' {
		return false
	}
	for _, line := range lines[1:] {
		if body := strings.TrimSpace(line); body != "" {
			return body == "{" || depth(line) > depth(lines[0])
		}
	}
	return false
}

func depth(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
