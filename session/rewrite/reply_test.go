package rewrite

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fitted writes a fence as three apostrophes, since a raw string cannot hold one.
func fitted(selection Selection, reply, instruction string) (string, error) {
	fenced := strings.NewReplacer("'''", "```")
	selection.Before, selection.Text = fenced.Replace(selection.Before), fenced.Replace(selection.Text)
	text, err := selection.fit(fenced.Replace(reply), instruction)
	return strings.ReplaceAll(text, "```", "'''"), err
}

var code = Selection{Path: "a.py", Text: "x = 1\n"}

func TestOnlyTheCodeIsTaken(t *testing.T) {
	for _, reply := range []string{
		"x = 2",
		"'''x = 2'''",
		"'''python\r\nx = 2\r\n'''\r\n",
		"~~~\nx = 2\n~~~",
		"'''python\nx = 2",
		"  '''python\nx = 2\n  '''",
		"here you go\n'''py title=a.py\nx = 2\n'''\n**Changes**\n- doubled `x`",
		"Before:\n'''\nx = 1\n'''\nAfter:\n'''\nx = 2\n'''\nRun it:\n'''sh\npython a.py\n'''",
		"Sure! Here is the updated code:\nx = 2",
		"The value is doubled (as asked):\n\nx = 2\n\nThis makes `x = 2` hold.\n\nChanges:\n\n- one\n- two",
		"修改如下：\n\nx = 2\n\n已经加倍。",
		"<think>\nMaybe\n'''\nx = 3\n'''\n</think>\n\nx = 2",
		"<thinking>Double it.</thinking>\n'''\nx = 2\n'''",
		"so x = 3? no\n</think>\nx = 2",
		"Done:\n'''python\ny = 0\n<selection>x = 2\n</selection>\n'''",
		"<selection>\n'''\nx = 2\n'''\n</selection>",
	} {
		text, err := fitted(code, reply, "double it")
		require.NoError(t, err, reply)
		assert.Equal(t, "x = 2\n", text, reply)
	}
	text, err := fitted(Selection{Path: "a.py", Text: "import os"}, "import sys\n\nThis one is used.", "fix it")
	require.NoError(t, err)
	assert.Equal(t, "import sys", text)
}

func TestAReplyWithoutCodeChangesNothing(t *testing.T) {
	for reply, cause := range map[string]string{
		" \n":                                   "no text",
		"<think>It never ends":                  "no text",
		"I'm sorry, but I can't help with it":   "It said: I'm sorry",
		"That is already right.\n\nWhy ask?":    "It said: That is",
		"Sure! What should be doubled?":         "It said: Sure!",
		"'''\nx = 2\n'''\nor\n'''\nx += 1\n'''": "2 pieces",
		"'''diff\n-x = 1\n+x = 2\n'''":          "a diff",
	} {
		_, err := fitted(code, reply, "double it")
		assert.ErrorContains(t, err, cause, reply)
	}
	_, err := fitted(Selection{Path: "a.md", Text: "Hello."}, "I cannot rewrite that.", "shorter")
	assert.ErrorContains(t, err, "nothing changed")
}

func TestFencesAndSentencesOfTheTextItselfStay(t *testing.T) {
	const example = "'''sh\nmake all\n'''"
	const docstring = "\"\"\"Adds.\n\nUse it so:\n\n'''\nadd(1)\n'''\n\"\"\"\nx = 2"
	document := func(text string) Selection { return Selection{Path: "README.md", Text: text} }
	for _, c := range []struct {
		selection Selection
		text      string
	}{
		{document("'''sh\nmake\n'''"), example},
		{document("'''\nmake\n'''"), "'''\na\n'''\nor\n'''\nb\n'''\n\nThat is all."},
		{document("Run make."), "Build it:\n\n" + example + "\n\nThen run it."},
		{document("make all"), example},
		{Selection{Path: "README.md", Before: "'''sh\n", Text: "make"}, "make all"},
		{Selection{Path: "a.py", Text: "x = 1"}, docstring},
		{Selection{Path: "a.py", Text: "x = 1"}, "def f():\n    \"\"\"Adds.\n\n    '''\n    f()\n    '''\n    \"\"\""},
		{Selection{Path: "a.sh", Text: "x=1"}, "cat <<EOF\n" + example + "\nEOF"},
		{Selection{Path: "a.go", Before: `err := "`, Text: "no file"}, "There is no such file."},
		{Selection{Path: "a.yml", Text: "a: [1]"}, "Build it:\n  - a\n\n- b\n- c"},
		{Selection{Path: "a.go", Text: "f()"}, "// Sure, it works.\nf()\n\nRetry:\n\tg()"},
	} {
		for _, reply := range []string{c.text, "Here is the new text:\n\n'''" + wrapper(c.selection) + "\n" + c.text + "\n'''"} {
			text, err := fitted(c.selection, reply, "change it")
			require.NoError(t, err, reply)
			assert.Equal(t, c.text, text, reply)
		}
	}
	text, err := fitted(document("make"), "'''\nmake\n'''", "put it in a code block")
	require.NoError(t, err)
	assert.Equal(t, "'''\nmake\n'''", text)
}

func wrapper(s Selection) string { return s.Path[strings.LastIndexByte(s.Path, '.')+1:] }
