package patch

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func wrapped(body string) string { return begin + "\n" + body + end + "\n" }

func TestParse(t *testing.T) {
	body := "*** Add File: a b.txt\n+one\n\n+\n+two\n\n*** Delete File: old\n" +
		"*** Update File: c\n*** Move to: d\n@@ class A:\n@@     def f():\n x\n\n-y\n+z\n\n@@ -1,2 +1,2 @@\n+e\n*** End of File\n"
	want := []File{
		{Action: Add, Path: "a b.txt", Content: "one\n\n\ntwo\n"},
		{Action: Delete, Path: "old"},
		{Action: Update, Path: "c", MoveTo: "d", Hunks: []Hunk{
			{Anchors: []string{"class A:", "    def f():"}, Old: []string{"x", "", "y"}, New: []string{"x", "", "z"}},
			{New: []string{"e"}, AtEnd: true},
		}},
	}
	for name, input := range map[string]string{
		"plain":           wrapped(body),
		"CRLF":            strings.ReplaceAll(wrapped(body), "\n", "\r\n"),
		"a here-document": "<<'EOF'\n" + wrapped(body) + "EOF\n",
		"Markdown":        "\n```diff\n" + wrapped(body) + "```",
		"ended twice":     wrapped(body) + end,
		"not begun":       body + end,
	} {
		files, err := Parse(input)
		require.NoError(t, err, name)
		assert.Equal(t, want, files, name)
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for input, cause := range map[string]string{
		"":                                   "first line must be",
		"--- a/x\n+++ b/x\n@@\n-a\n+b\n":     "first line must be",
		begin + "\n*** Add File: a\n+cut":    `its last "*** End Patch"`,
		wrapped(""):                          "names no file",
		wrapped("@@\n-a\n"):                  `line 2 of the patch is "@@"`,
		wrapped("*** Add File: a\ntext\n"):   `must start with "+"`,
		wrapped("*** Add File:\n+a\n"):       "needs a path",
		wrapped("*** Delete File: link/.\n"): "a folder's path",
		wrapped("*** Update File: a\n*** Move to: b/\n"): "a folder's path",
		wrapped("*** Delete File: a\n-a\n"):              "takes no lines",
		wrapped("*** Update File: a\n@@\n"):              "no hunk for a",
		wrapped("*** Update File: a\n@@\nbare\n-a\n"):    `line 4 of the patch is "bare"`,
	} {
		_, err := Parse(input)
		assert.ErrorContains(t, err, cause, input)
	}
}

func update(path, content, hunks string) (string, error) {
	files, err := Parse(wrapped("*** Update File: " + path + "\n" + hunks))
	if err != nil {
		return "", err
	}
	outcome, err := Apply(path, content, files[0].Hunks)
	return outcome.Content, err
}

const twins = "class A:\n    def f():\n        x = 1\nclass B:\n    def f():\n        x = 1\n"

func TestApply(t *testing.T) {
	first, second := strings.Replace(twins, "1", "2", 1), strings.TrimSuffix(twins, "1\n")+"2\n"
	const change = "-        x = 1\n+        x = 2\n"
	for name, c := range map[string][3]string{
		"an anchor":              {twins, "@@ class A:\n" + change, first},
		"the start of an anchor": {twins, "@@ class B\n" + change, second},
		"two anchors":            {twins, "@@ class A:\n@@ def f():\n" + change, first},
		"an anchor as context":   {twins, "@@ class B:\n class B:\n     def f():\n" + change, second},
		"at the end":             {twins, change + endOfFile + "\n", second},
		"both twins":             {twins, change + "@@\n" + change, strings.ReplaceAll(twins, "1", "2")},
		"before the next hunk":   {twins, change + "@@\n-class B:\n+class C:\n", strings.Replace(first, "B", "C", 1)},
		"trailing spaces":        {strings.Replace(twins, "1", "1 ", 1), "@@ class A:\n" + change, strings.Replace(twins, "1", "2 ", 1)},
		"dedented":               {twins, "@@ class B:\n def f():\n+    y = 1\n     x = 1\n", strings.TrimSuffix(twins, "x = 1\n") + "y = 1\n        x = 1\n"},
		"out of order":           {"a\nb\nc\n", "-c\n+C\n@@\n-a\n+A\n", "A\nb\nC\n"},
		"shared context":         {"a\nb\nc\n", "-a\n+A\n b\n@@\n b\n-c\n+C\n", "A\nb\nC\n"},
		"an unknown anchor":      {"a\nb\n", "@@ somewhere\n-b\n+B\n", "a\nB\n"},
		"after an anchor":        {"a\nb\n", "@@ a\n+new\n", "a\nnew\nb\n"},
		"appended":               {"a\r\nb", "@@\n+c\n", "a\r\nb\r\nc"},
		"into an empty file":     {"", "@@\n+a\n", "a\n"},
		"a line past the end":    {"a\nb\n", "-b\n+B\n \n", "a\nB\n"},
		"mixed endings and mark": {"\uFEFFa\r\nb\nc\r\n", " a\n-b\n+B\n c\n", "\uFEFFa\r\nB\nc\r\n"},
		"another encoding":       {"caf\xe9\nb\n", " caf\uFFFD\n-b\n+B\n", "caf\xe9\nB\n"},
	} {
		after, err := update("a.py", c[0], c[1])
		if assert.NoError(t, err, name) {
			assert.Equal(t, c[2], after, name)
		}
	}
}

func TestApplyRefusesToGuess(t *testing.T) {
	for hunks, cause := range map[string]string{
		"-        x = 1\n":                               "fits at line 3 and at line 6",
		"@@ def f():\n-        x = 1\n":                  "fits at line 3 and at line 6",
		"@@ class C:\n-        x = 1\n":                  "fits at line 3 and at line 6",
		"@@ class B:\n-class A:\n":                       "not after its line @@",
		"@@ class A:\n@@ def g():\n-        x = 1\n":     "def g(): does not occur",
		"@@ def f():\n+        y = 1\n":                  "does not name one place",
		"-class A:\n@@\n-class C:\n":                     "hunk 2 of 2: its context and removed lines do not occur",
		"-class A:\n+a\n@@\n-class A:\n+b\n":             "change the same lines",
		" class A:\n def f():\n-    x = 1\n+    x = 2\n": "other indentation",
	} {
		_, err := update("a.py", twins, hunks)
		assert.ErrorContains(t, err, cause, hunks)
	}
}

func TestAnAnchorKeepsAHunkInItsBlock(t *testing.T) {
	const three = "def a():\n    return 1\n\ndef b():\n    return 2\n\ndef c():\n    return 1\n"
	const one, two = "-    return 1\n+    return 10\n", "-    return 2\n+    return 20\n"
	after, err := update("a.py", three, "@@ def b():\n"+two+"@@ def a():\n"+one)
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(strings.Replace(three, "2", "20", 1), "1", "10", 1), after, "out of order")

	const classes = "class A:\n  def f():\n    return 1\n  def g():\n    return 2\nclass B:\n  def f():\n    return 1\n"
	after, err = update("a.py", classes, "@@ class A:\n@@ def g():\n"+two+"@@ class A:\n@@ def f():\n"+one)
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(strings.Replace(classes, "2", "20", 1), "1", "10", 1), after, "in a class")

	const inC = "int a(\n    int x\n)\n{\n    return 1\n}\nint b()\n{\n    return 1\n}\n"
	after, err = update("a.c", inC, "@@ int a(\n"+one)
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(inC, "1", "10", 1), after, "a long signature")

	_, err = update("a.py", three, "@@ def b():\n"+one)
	assert.ErrorContains(t, err, "not in the block of its line @@")
}

func TestInCommand(t *testing.T) {
	patch := wrapped("*** Update File: a\n*** Move to: /b\n-$x `y` \\\n+\t\"z\"\n")
	inSub := strings.Replace(patch, "File: a", "File: my dir/sub/a", 1)
	for command, want := range map[string]string{
		"apply_patch <<'EOF'\n" + patch + "EOF":                           patch,
		"applypatch <<PATCH\n" + patch + "PATCH\n":                        patch,
		"apply_patch <<-'EOF'\n\t" + patch + "\tEOF\n":                    patch,
		"apply_patch <<'EOF'\n" + patch:                                   patch,
		"apply_patch \"$(cat <<'EOF'\n" + patch + "EOF\n)\"":              patch,
		"apply_patch '" + patch + "'":                                     patch,
		"apply_patch <<< '" + patch + "'":                                 patch,
		"cat <<'EOF' | apply_patch\n" + patch + "EOF\n":                   patch,
		"/bin/bash -lc 'apply_patch <<\"EOF\"\n" + patch + "EOF\n'":       patch,
		"cd 'my dir' && cd sub/\napply_patch <<'EOF'\n" + patch + "EOF\n": inSub,
		`cd my\ dir/sub && sh -c 'apply_patch <<\E` + "\n" + patch + "E'": inSub,
		"apply_patch <<'EOF'\n" + patch + "EOF\nmake":                     "",
		"make && apply_patch <<'EOF'\n" + patch + "EOF":                   "",
		"cd $X && apply_patch <<'EOF'\n" + patch + "EOF":                  "",
		"cd a || apply_patch <<'EOF'\n" + patch + "EOF":                   "",
		"cat > a.patch <<'EOF'\n" + patch + "EOF":                         "",
		"apply_patch \"$(echo '" + begin + "')\"":                         "",
		"# " + begin: "",
	} {
		input, ok := InCommand(command)
		assert.Equal(t, want != "", ok, command)
		if ok {
			assert.Equal(t, want, input, command)
		}
	}
}

func TestAmongCommands(t *testing.T) {
	assert.True(t, AmongCommands("apply_patch <<'EOF' && make\n"+wrapped("")+"EOF"))
	assert.False(t, AmongCommands("cat > doc.md <<'END'\napply_patch <<EOF\n"+wrapped("")+"EOF\nEND"))
}

func FuzzPatch(f *testing.F) {
	f.Add(twins, "@@ class A:\n-        x = 1\n+        x = 2\n")
	f.Add("a\r\nb", "@@\n+c\n@@ a\n-b\n \n*** End of File\n")
	f.Fuzz(func(t *testing.T, content, hunks string) {
		InCommand("cd a && apply_patch <<EOF\n" + wrapped(hunks) + "EOF")
		after, err := update("a.py", content, hunks)
		removes := strings.HasPrefix(hunks, "-") || strings.Contains(hunks, "\n-")
		if err == nil && !removes {
			assert.GreaterOrEqual(t, len(strings.Fields(after)), len(strings.Fields(content)), "nothing is lost")
		}
	})
}
