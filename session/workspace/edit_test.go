package workspace

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"agentls/internal/base/diff"
	"agentls/session/state"
)

func replacing(t *testing.T, w *Workspace, name, old, replacement string) Edit {
	before, err := w.Read(w.Resolve(name))
	require.NoError(t, err)
	after := swap(string(before), old, replacement)
	return Edit{Path: w.Resolve(name), Before: before, After: []byte(after)}
}

func swap(content, old, replacement string) string {
	start := strings.Index(Plain(content), Plain(old))
	return Splice(content, []Change{{Start: start, End: start + len(Plain(old)), New: Plain(replacement)}})
}

func TestSpliceChangesTheMatchedBytesAndNoOthers(t *testing.T) {
	for name, c := range map[string][4]string{
		"CRLF":             {"one\r\ntwo\r\nthree\r\n", "one\ntwo", "1\n2", "1\r\n2\r\nthree\r\n"},
		"from an ending":   {"one\r\ntwo\r\n", "\ntwo", "\n2", "one\r\n2\r\n"},
		"last line":        {"one\r\ntwo", "two", "2\n3", "one\r\n2\r\n3"},
		"mixed":            {"a\r\nb\nc\r\nd\n", "c", "c1\nc2", "a\r\nb\nc1\r\nc2\r\nd\n"},
		"mixed in a match": {"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nd", "A\r\nb\nc\r\nd\n"},
		"mixed, all new":   {"a\r\nb\nc\r\n", "a\nb\nc\n", "A\nB\nC\nD\n", "A\r\nB\nC\r\nD\r\n"},
		"byte order mark":  {"\xef\xbb\xbfone\n", "one", "1", "\xef\xbb\xbf1\n"},
		"invalid UTF-8":    {"one\ncaf\xe9\n", "one", "1", "1\ncaf\xe9\n"},
	} {
		assert.Equal(t, c[3], swap(c[0], c[1], c[2]), name)
	}
}

func TestConform(t *testing.T) {
	assert.Equal(t, "\xef\xbb\xbfa\r\nB\r\nc\r\n", Conform("a\nB\nc\n", "\xef\xbb\xbfa\r\nb\r\n"))
	assert.Equal(t, "1\r\ncaf\xe9\r\n", Conform("1\ncaf\uFFFD\n", "one\r\ncaf\xe9\r\n"), "a line that was read and written back")
	assert.Equal(t, "a\r\n", Conform("a\r\n", ""), "a new file is written as given")
	assert.Equal(t, "a\r\n", Conform("a\r\n", "a\n"), "CRLF is never given by accident")
}

func TestDiff(t *testing.T) {
	w := folder(t, nil)
	diff := w.Diff(Edit{Path: w.Resolve("a"), Before: []byte("one\r\ncaf\xe9\r\n"), After: []byte("1\r\ncaf\xe9\r\n")})
	assert.Equal(t, state.Diff{Path: "a", Patch: "@@ -1,2 +1,2 @@\n-one\n+1\n caf\uFFFD\n", Added: 1, Removed: 1}, diff)
}

func TestRevise(t *testing.T) {
	gap := strings.Repeat("same\r\n", 9)
	edit := Edit{Before: []byte("a\r\n" + gap + "caf\xe9\r\nb"), After: []byte("A\r\n" + gap + "caf\xe9\r\nB\r\n")}

	revised, err := edit.Revise(state.Answer{Hunks: []int{1}})
	require.NoError(t, err)
	assert.Equal(t, "a\r\n"+gap+"caf\xe9\r\nB\r\n", string(revised.After))

	revised, err = edit.Revise(state.Answer{Content: new(strings.Replace(preview(edit.After), "A", "mine", 1))})
	require.NoError(t, err)
	assert.Equal(t, "mine\r\n"+gap+"caf\xe9\r\nB\r\n", string(revised.After))

	_, err = edit.Revise(state.Answer{Hunks: []int{2}})
	assert.ErrorContains(t, err, "no hunk 2")
}

func TestAChangeMadeWhileAnApprovalWaitsSurvives(t *testing.T) {
	for theirs, want := range map[string]string{
		"zero\none\ntwo\nthree\n": "zero\none\n2\nthree\n",
		"one\r\ntwo\r\nthree\r\n": "one\r\n2\r\nthree\r\n",
		"one\n2\nthree\nfour\n":   "one\n2\nthree\nfour\n",
		"one\nTWO\nthree\n":       "",
	} {
		w := folder(t, map[string]string{"a": "one\ntwo\nthree\n"})
		edit := replacing(t, w, "a", "two", "2")
		put(t, w, "a", theirs)
		applied, _, err := w.Fit(edit)
		if want == "" {
			assert.ErrorIs(t, err, errConflict)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, Applied{Edit: Edit{Path: edit.Path, Before: []byte(theirs), After: []byte(want)}, Merged: true}, applied)
	}
}

func TestAFileCreatedOrDeletedMeanwhileIsLeftSo(t *testing.T) {
	w := folder(t, map[string]string{"a": "theirs"})
	_, _, err := w.Fit(Edit{Path: w.Resolve("a"), After: []byte("ours"), Created: true})
	assert.ErrorContains(t, err, "created in the meantime")
	_, _, err = w.Fit(Edit{Path: w.Resolve("b"), Before: []byte("x"), After: []byte("y")})
	assert.ErrorContains(t, err, "deleted in the meantime")
}

func texts(pieces ...string) *rapid.Generator[string] {
	pieces = append(pieces, "a", "b", "é", "è", "😀", "\n", "\n", "\r\n", "x\n1\n2\n3\n4\n5\n6\n7\n")
	return rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(parts []string) string { return strings.Join(parts, "") })
}

func TestSpliceAgreesWithPlainReplacement(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		head, tail := texts("\xe9").Draw(t, "head"), texts("\xe9").Draw(t, "tail")
		old, replacement := "<"+texts().Draw(t, "old")+">", texts().Draw(t, "new")
		after := swap(head+old+tail, old, replacement)
		assert.Equal(t, Plain(head+replacement+tail), Plain(after))
		assert.True(t, strings.HasPrefix(after, head) && strings.HasSuffix(after, tail))
	})
}

func TestHunksAddUp(t *testing.T) {
	w := folder(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		edit := Edit{Before: []byte(texts("\xe9").Draw(t, "before")), After: []byte(texts("\xe9").Draw(t, "after"))}
		all, growth := []int{}, 0
		for n := range strings.Count("\n"+w.Diff(edit).Patch, "\n@@") {
			one, err := edit.Revise(state.Answer{Hunks: []int{n}})
			require.NoError(t, err)
			all, growth = append(all, n), growth+len(one.After)-len(edit.Before)
		}
		whole, err := edit.Revise(state.Answer{Hunks: all})
		require.NoError(t, err)
		assert.Equal(t, string(edit.After), string(whole.After))
		assert.Equal(t, len(edit.After)-len(edit.Before), growth)
	})
}

func TestMergeKeepsBothSides(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var base, ours, theirs, want string
		for i, who := range rapid.SliceOf(rapid.SampledFrom([]string{"ours", "theirs", "both", "none"})).Draw(t, "who") {
			line, changed := fmt.Sprintf("line %d\nkept %d\n", i, i), fmt.Sprintf("changed %d\nand more\nkept %d\n", i, i)
			pick := func(change bool) string { return map[bool]string{true: changed, false: line}[change] }
			base, want = base+line, want+pick(who != "none")
			ours, theirs = ours+pick(who == "ours" || who == "both"), theirs+pick(who == "theirs" || who == "both")
		}
		merged, err := merge(base, ours, theirs)
		require.NoError(t, err)
		assert.Equal(t, want, merged)
	})
}

func TestOneOfManyScatteredChangesIsTakenBackAndOthersMerge(t *testing.T) {
	text := func(renamed func(line int) bool, typed int) []byte {
		var out []byte
		for line := 1; line <= 4000; line++ {
			word := []string{"}", "old()", "", "return"}[line%4]
			if renamed(line) {
				word = "new()"
			} else if line == typed {
				word = "typed"
			}
			out = append(out, word+"\n"...)
		}
		return out
	}
	none, all := func(int) bool { return false }, func(line int) bool { return line%20 == 1 }
	edit := Edit{Before: text(none, 0), After: text(all, 0)}
	shown := folder(t, nil).Diff(edit)
	assert.Equal(t, []int{200, 200}, []int{shown.Added, shown.Removed})

	var others []int
	for n, hunk := range edit.Hunks() {
		if hunk.Line != 2001 {
			others = append(others, n)
		} else {
			assert.Equal(t, Hunk{First: 1998, Last: 2004, Line: 2001, Gist: "-old()"}, hunk)
		}
	}
	revised, err := edit.Revise(state.Answer{Hunks: others})
	require.NoError(t, err)
	assert.Equal(t, text(func(line int) bool { return all(line) && line != 2001 }, 0), revised.After)

	undone, ok := Merge(edit.After, edit.Before, text(all, 2002))
	require.True(t, ok)
	assert.Equal(t, text(none, 2002), undone)
}

func TestMinimalChangesAreRightAndSplitNoCharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts().Draw(t, "before"), texts().Draw(t, "after")
		changes := minimalChanges(before, after)
		assert.Equal(t, after, diff.Apply(before, changes))
		for _, c := range changes {
			assert.True(t, canSplit(before, c.Start) && canSplit(before, c.End) && utf8.ValidString(c.New))
		}
	})
}
