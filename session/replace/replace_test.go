package replace

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func one(path, content, old, replacement string) (string, error) {
	outcome, err := Apply(path, content, []Edit{{Old: old, New: replacement}})
	return outcome.Content, err
}

const (
	goCode = "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n"
	python = "class A:\n    def f(self):\n        x = 1\n        return x\n"
	yaml   = "a:\n  b:\n    c: 1\n    d: 2\n"
)

func TestALooseMatchIsMadeInTheFilesStyle(t *testing.T) {
	for name, c := range map[string]struct{ path, content, old, fresh, want string }{
		"CRLF in the call":          {"a", "one\ntwo\n", "one\r\ntwo", "1\r\n2", "1\n2\n"},
		"the file's trailing":       {"a.go", "a() \r\nb(1)\t\r\nc()\r\n", "a()\nb(1)\nc()", "a()\nb(2)\nc()", "a() \r\nb(2)\t\r\nc()\r\n"},
		"the model's trailing":      {"a.go", "a()\nb(1)\n", "a()  \nb(1) ", "a()  \nb(2) ", "a()\nb(2)\n"},
		"spaces on a blank line":    {"a.py", "a = 1\n  \nb = 1\n", "a = 1\n\nb = 1\n", "a = 1\n\nb = 2\n", "a = 1\n  \nb = 2\n"},
		"no last ending":            {"a", "a\r\nb", "b\n", "c\nd\n", "a\r\nc\r\nd"},
		"spaces for tabs":           {"a.go", goCode, "    if a {\n        b()", "    if a {\n        for {\n            b()\n        }", "func f() {\n\tif a {\n\t\tfor {\n\t\t\tb()\n\t\t}\n\t}\n}\n"},
		"one line, spaces":          {"a.go", goCode, "        b()", "        b()\n    } else {\n        c()", "func f() {\n\tif a {\n\t\tb()\n\t} else {\n\t\tc()\n\t}\n}\n"},
		"spaces, and dedented":      {"a.go", goCode, "if a {\n  b()\n}", "if a {\n  b()\n}\nc()", "func f() {\n\tif a {\n\t\tb()\n\t}\n\tc()\n}\n"},
		"from the first word":       {"a.go", goCode, "if a {\n        b()", "if z {\n        b()\n        c()", "func f() {\n\tif z {\n\t\tb()\n\t\tc()\n\t}\n}\n"},
		"a tab too many":            {"a.go", goCode, "\t\tif a {\n\t\tb()", "\t\tif z {\n\t\tb()\n\t\tc()", "func f() {\n\tif z {\n\t\tb()\n\t\tc()\n\t}\n}\n"},
		"within lines":              {"a.go", goCode, "a {\n        b(", "z {\n        c(", "func f() {\n\tif z {\n\t\tc()\n\t}\n}\n"},
		"a line goes":               {"a.go", goCode, "        b()\n", "", "func f() {\n\tif a {\n\t}\n}\n"},
		"tabs for spaces":           {"a.py", python, "\t\tx = 1", "\t\tif y:\n\t\t\tx = 1", "class A:\n    def f(self):\n        if y:\n            x = 1\n        return x\n"},
		"dedented":                  {"a.py", python, "x = 1\nreturn x", "x = 1\nif x:\n    return x", "class A:\n    def f(self):\n        x = 1\n        if x:\n            return x\n"},
		"too little, on one line":   {"a.py", python, "    x = 1", "    x = 1\n    y = 2", "class A:\n    def f(self):\n        x = 1\n        y = 2\n        return x\n"},
		"too little, on the first":  {"a.py", python, "    x = 1", "    x = 1\n        y = 2", "class A:\n    def f(self):\n        x = 1\n        y = 2\n        return x\n"},
		"none, and a line before":   {"a.py", python, "return x", "log(x)\nreturn x", "class A:\n    def f(self):\n        x = 1\n        log(x)\n        return x\n"},
		"none, and a line after":    {"a.py", python, "x = 1", "x = 1\ny = 2", "class A:\n    def f(self):\n        x = 1\n        y = 2\n        return x\n"},
		"none, and a new block":     {"a.py", python, "x = 1", "if y:\n    x = 1", "class A:\n    def f(self):\n        if y:\n            x = 1\n        return x\n"},
		"none, and the file's":      {"a.py", python, "x = 1", "if y:\n            x = 1", "class A:\n    def f(self):\n        if y:\n            x = 1\n        return x\n"},
		"none, and an else":         {"a.py", "if a:\n    b()\n", "b()", "b()\nelse:\n    b()", "if a:\n    b()\nelse:\n    b()\n"},
		"none, and after the block": {"a.py", "for a in b:\n    f(a)\n", "f(a)", "f(a)\ndone()", "for a in b:\n    f(a)\ndone()\n"},
		"none, in YAML":             {"a.yml", yaml, "c: 1", "c: 1\ne: 3", "a:\n  b:\n    c: 1\n    e: 3\n    d: 2\n"},
		"none, and a new parent":    {"a.yml", yaml, "c: 1", "c: 1\ne: # new", "a:\n  b:\n    c: 1\ne: # new\n    d: 2\n"},
		"none, and a list":          {"a.yml", "a:\n  b: 1\n", "b: 1", "b:\n  - 1", "a:\n  b:\n  - 1\n"},
		"a docstring":               {"a.py", python, "def f(self):\n    x = 1", "def f(self):\n    \"\"\"One.\n\n    Two.\n    \"\"\"\n    x = 1", strings.Replace(python, "x = 1", "\"\"\"One.\n\n        Two.\n        \"\"\"\n        x = 1", 1)},
		"four for two":              {"a.yml", yaml, "    b:\n        c: 1", "    b:\n        c:\n            e: 1", "a:\n  b:\n    c:\n      e: 1\n    d: 2\n"},
		"a recipe":                  {"Makefile", "all:\n\tcc a\n", "all:\n    cc a", "all:\n    cc a\n    cc b", "all:\n\tcc a\n\tcc b\n"},
		"alignment":                 {"a.go", "a   = 1 // x\n", "a = 1 // x", "a = 2 // x", "a   = 2 // x\n"},
		"a no-break space":          {"a.js", "t(\"Save\u00a0now\", 1)\n", `t("Save now", 1)`, `t("Save now", 2)`, "t(\"Save\u00a0now\", 2)\n"},
		"curly prose":               {"a.md", "So: she said “hello” — twice.\n", `she said "hello" - twice`, `she said "it's me" - twice`, "So: she said “it’s me” — twice.\n"},
		"curly in a string":         {"a.py", "m = \"it’s old\"\n", `m = "it's old"`, "m = \"it's new\"\nn = 'x'", "m = \"it’s new\"\nn = 'x'\n"},
		"curled by the model":       {"a.py", "print(\"a\")\n", "print(“a”)", "print(“b”)\nprint(‘c’)", "print(\"b\")\nprint('c')\n"},
		"single for double":         {"a.js", "f(\"a\", \"b\")\n", "f('a', 'b')", "f('x', 'y')", "f(\"x\", \"y\")\n"},
		"a quote in the new text":   {"a.js", "f(\"a\")\n", "f('a')", `f('a "b" c')`, "f('a \"b\" c')\n"},
		"line numbers":              {"a.go", goCode, "2\t\tif a {\n3\t\t\tb()\n", "\tif a {\n\t\tc()\n", "func f() {\n\tif a {\n\t\tc()\n\t}\n}\n"},
		"line numbers on both":      {"a.py", python, "     3→        x = 1", "     3→        x = 2\n     4→        y = 3", "class A:\n    def f(self):\n        x = 2\n        y = 3\n        return x\n"},
		"grep's line numbers":       {"a.py", python, "3:        x = 1", "        x = 2", "class A:\n    def f(self):\n        x = 2\n        return x\n"},
		"a space after the number":  {"a.py", python, "3:         x = 1", "        x = 2", "class A:\n    def f(self):\n        x = 2\n        return x\n"},
		"the one that is as deep":   {"a.py", "if a:\n  f(1)\n  if b:\n    f(1)\n", "    f(1) \n", "    f(2)\n", "if a:\n  f(1)\n  if b:\n    f(2)\n"},
	} {
		after, err := one(c.path, c.content, c.old, c.fresh)
		if assert.NoError(t, err, name) {
			assert.Equal(t, c.want, after, name)
		}
	}
}

func TestWhatIsInDoubtIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ path, content, old, fresh, cause string }{
		"empty":                   {"a", "x\n", "", "y", "empty"},
		"twice":                   {"a", "x\ny\nx\n", "x", "z", "2 times, first on line 1 and last on line 3"},
		"overlapping":             {"a", "aaa\n", "aa", "z", "2 times"},
		"another encoding":        {"a", "caf\xe9\n", "caf\uFFFD", "z", "not UTF-8"},
		"loosely twice":           {"a.go", "\tf()\n\t\tf()\n", "    f()", "    g()", "fits 2 places"},
		"part of a word":          {"a.go", "\tx = 10\n", "    x = 1", "    x = 2", "does not occur"},
		"another block":           {"a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()", "if a:\n    b()\n    d()", "other indentation"},
		"another parent":          {"a.yml", yaml, "b:\n  c: 1\nd: 2", "b:\n  c: 1\nd: 3", "other indentation"},
		"one level out, or two":   {"a.yml", yaml, "        d: 2", "        d: 2\n    e: 3", "other indentation"},
		"half a level":            {"a.yml", yaml, "    b:\n        c: 1", "    b:\n        c: |\n              x", "other indentation"},
		"left of the margin":      {"a.py", "x = 1\n", "    x = 1", "    x = 1\ny = 2", "other indentation"},
		"indented already":        {"a.py", python, "    x = 1\n    return x", "        x = 1\n        return x", "changes nothing else"},
		"spaces in a string":      {"a.go", "s := \"a  b\"\n", `s := "a b"`, `s := "a c"`, "in a string"},
		"tabs in data":            {"a.tsv", "a\tb\n", "a b", "a b\nc d", "in data"},
		"in a raw string":         {"a.go", "s := `\n\ta\n\tb\n`\n", "    a\n    b", "    a\n    c", "in a string"},
		"in a here-document":      {"a.sh", "cat <<EOF\n\ta\n\tb\nEOF\n", "  a\n  b", "  a\n  c", "in a string"},
		"a new string of lines":   {"a.py", python, "x = 1\nreturn x", "x = \"\"\"a\nb\"\"\"\nreturn x", "in a string"},
		"which quotes are curly":  {"a.py", "m = \"say “a”\"\n", `m = "say "a""`, `m = "say "a" or "b""`, "other quotes"},
		"out of a comment":        {"a.py", "# print(“a”)\n", `# print("a")`, `print("a")`, "other quotes"},
		"an apostrophe":           {"a.py", "m = 'a'\n", "m = ‘a’", "m = ‘it’s’", "other quotes"},
		"quotes that are meaning": {"a.sh", "echo \"$a\"\n", "echo '$a'", "echo '$b'", "does not occur"},
		"another row's number":    {"a.tsv", "13\tfoo\n", "12\tfoo", "12\tbar", "does not occur"},
		"lines that would join":   {"a.go", goCode, "        b()\n", "        c()", "does not occur"},
	} {
		after, err := one(c.path, c.content, c.old, c.fresh)
		assert.ErrorContains(t, err, c.cause, "%s gave %q", name, after)
	}
}

func TestSeveralEdits(t *testing.T) {
	for name, c := range map[string]struct {
		edits       []Edit
		want, cause string
	}{
		"apart":                    {edits: []Edit{{Old: "three", New: "3"}, {Old: "one", New: "1"}}, want: "1 two 3 two\n"},
		"on an earlier one's text": {edits: []Edit{{Old: "one", New: "uno"}, {Old: "uno two", New: "12"}}, want: "12 three two\n"},
		"unique after an earlier":  {edits: []Edit{{Old: "one two", New: "12"}, {Old: "two", New: "2"}}, want: "12 three 2\n"},
		"unique in the original":   {edits: []Edit{{Old: "one", New: "three"}, {Old: "three", New: "one"}}, want: "three two one two\n"},
		"the readings differ":      {edits: []Edit{{Old: "one", New: "two"}, {Old: "two", New: "2", All: true}}, cause: "depends on their order"},
		"overlapping":              {edits: []Edit{{Old: "one two", New: "a"}, {Old: "two three", New: "b"}}, cause: "edit 2 of 2: the old text does not"},
	} {
		outcome, err := Apply("a", "one two three two\n", c.edits)
		assert.Equal(t, c.want, outcome.Content, name)
		if c.cause != "" {
			assert.ErrorContains(t, err, c.cause, name)
		}
	}
}

func TestNearest(t *testing.T) {
	var lines []string
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("\tvalue%d := compute(total, %d)", i*7919, i*104729))
	}
	text := NewText("a.go", ended(lines))
	nearest := func(old string) [2]int {
		start, end := text.Nearest(Miss{Old: old})
		return [2]int{start, end}
	}
	assert.Equal(t, [2]int{48, 53}, nearest(strings.Replace(lines[50], "total", "sum", 1)))
	assert.Equal(t, [2]int{0, 4}, nearest("// more\n"+ended(lines[:2])))
	assert.Equal(t, [2]int{0, 0}, nearest("nothing like it"))
	long := nearest(ended(lines[10:100]) + "other()\n" + ended(lines[101:150]))
	require.Equal(t, [2]int{98, 128}, long, "a long text is shown from its first difference")
}
