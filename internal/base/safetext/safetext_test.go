package safetext_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/base/safetext"
)

func TestText(t *testing.T) {
	for input, want := range map[string]string{
		"plain\ttext\n漢字 👩\u200d💻": "plain\ttext\n漢字 👩\u200d💻",
		"one\r\ntwo":               "one\ntwo",
		"rm -rf ~\rls":             "rm -rf ~␍ls",
		"\x1b]52;c;aGk=\a":         "␛]52;c;aGk=␇",
		"\x1b[2J\x7f":              "␛[2J␡",
		"\u009b2J \x9b2J":          "\ufffd2J \ufffd2J",
		"a\u202eb":                 "a\ufffdb",
	} {
		assert.Equal(t, want, safetext.Text(input))
	}
}

func TestLine(t *testing.T) {
	assert.Equal(t, "a b ␛c", safetext.Line(" a\r\n\tb \x1bc\n"))
}

func TestCommand(t *testing.T) {
	assert.Equal(t, "echo a ↵ rm b", safetext.Command("echo a\r\n\trm b\n"))
}

func TestJSON(t *testing.T) {
	assert.Equal(t, `["é\u009b2J\u202e"]`, string(safetext.JSON([]byte("[\"é\u009b2J\u202e\"]"))))
}
