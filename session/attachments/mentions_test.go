package attachments

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/history"
	"agentls/session/masks"
	"agentls/session/state"
)

// attach returns what the model is told, on one line and without fences, and what the person is told.
func attach(t *testing.T, secrets masks.Masks, text string) (told string, failures []string) {
	paragraphs, failures := Prompt{Text: text, Typed: true, Masks: secrets}.Attach(t.Context(), &history.Message{})
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(paragraphs, " "), "```", "")), " "), failures
}

func TestAMentionAttachesWhatItNames(t *testing.T) {
	const lines = "\uFEFFone\r\ntwo\r\nthree\r\n"
	secrets := masksIn(t, map[string]string{
		"a.txt": lines, "my notes.txt": lines, "at:2": "colon", "at": lines, "b(1)": "copy", "src/x.go": "", "src/in/y.go": "",
	})
	for want, texts := range map[string][]string{
		"Attached a.txt, lines 2-3: two three": {
			"@a.txt:2-3", "@a.txt#L2-3", "@a.txt#L2-L3", "(see @a.txt:2-3).", "@a.txt:2-99", "@a.txt:3-2", "@a.txt:2-3 @a.txt#2-3",
		},
		"Attached a.txt, lines 2-2: two":                                  {"@a.txt:2", "@a.txt#L2?", "@a.txt:2:7: undefined"},
		"Attached a.txt, lines 1-1: one Attached a.txt, lines 3-3: three": {"@a.txt:1 and @a.txt:3"},
		"Attached a.txt: one two three":                                   {"@a.txt's end", "[@a.txt]", "@a.txt: why", "看 @a.txt，然后"},
		"Attached my notes.txt, lines 2-3: two three": {
			`@"my notes.txt":2-3`, `@"my notes.txt:2-3"`, `@my\ notes.txt#L2-3`, "@my notes.txt:2-3, please",
		},
		"Attached at:2: colon":            {"@at:2"},
		"Attached at:2, lines 1-1: colon": {"@at:2:1-1"},
		"Attached b(1): copy":             {"@b(1)"},
		"Attached src: in/ x.go":          {"@src/"},
		"": {
			"ask @someone or @ada.king", "@decorator\n@app.route('/a.txt')\n@pytest.fixture", "ada@a.txt ada@example.py",
			"@types/node", "@src", `x = @"hello"`, "@@ -1 +1 @@", "@ @. @/", "@terminal", "gone.png",
		},
	} {
		for _, text := range texts {
			told, failures := attach(t, secrets, text)
			assert.Equal(t, want, told, text)
			assert.Empty(t, failures, text)
		}
	}
}

func TestAMentionThatAttachesNothingSaysWhy(t *testing.T) {
	secrets := masksIn(t, map[string]string{"a.txt": "one\n", "src/main.go": ""})
	for text, want := range map[string]string{
		"see @missing.txt.": "missing.txt is not attached: there is no such file",
		"@missing.txt:2-3":  "missing.txt:2-3 is not attached: there is no such file",
		`@"no such.md"`:     "no such.md is not attached: there is no such file",
		"@src/Makefile":     "src/Makefile is not attached: there is no such file",
		"@main.go":          "main.go is not attached: there is no such file; did you mean src/main.go?",
		"@a.txt:2-3":        "a.txt:2-3 is not attached: it has 1 line, so there is no line 2",
	} {
		_, failures := attach(t, secrets, text)
		assert.Equal(t, []string{want}, failures, text)
	}
}

func TestLinesFromTheMiddleOfASecretStayMasked(t *testing.T) {
	body := strings.Repeat("ZHVtbXkwa2V5", 5)
	key := "-----BEGIN PRIVATE KEY-----\n" + body + "\n" + body + "AAAA\n-----END PRIVATE KEY-----\n"
	selected := state.Attachment{Kind: state.AttachmentSelection, Path: "notes.txt", StartLine: 2, Text: body}
	prompt := Prompt{
		Text: "@notes.txt:2-3", Attachments: []state.Attachment{selected}, Masks: masksIn(t, map[string]string{"notes.txt": key}),
	}
	paragraphs, failures := prompt.Attach(t.Context(), &history.Message{})
	assert.Empty(t, failures)
	assert.Len(t, paragraphs, 2)
	assert.NotContains(t, strings.Join(paragraphs, ""), body)
}
