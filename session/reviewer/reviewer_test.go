package reviewer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/comments"
	"agentls/session/scope"
	"agentls/session/state"
)

func TestSlipsOfFormChangeNoFinding(t *testing.T) {
	const one = `{"path": "a.go", "line": 3, "endLine": 4, "severity": "error", "text": "x[0] } leaks"}`
	const form = `{"findings": [{"path": "PATH", "line": 1, "text": "TEXT"}]}`
	want := []comments.Finding{{Path: "a.go", Line: 3, EndLine: 4, Severity: 1, Text: "x[0] } leaks"}}
	for said, rest := range map[string]string{
		`{"findings": [` + one + `]}`:                           "",
		"```json\r\n[" + one + "]\r\n```\r\n":                   "",
		"See f() { and []byte.\n```\n" + one + "\n```\nThanks!": "See f() { and []byte.\n\nThanks!",
		one + "\n" + one:                                        "",
		form + "\n" + one:                                       form,
		`{"findings": [` + one + `,],}`:                         "",
		`{"findings": [` + one + `, {"path": "b.go", "te`:       `{"findings": [, {"path": "b.go", "te`,
		`{"findings": [` + one + `, {"text": "no place"}]}`:     `{"findings": [, {"text": "no place"}]}`,
		`{"findings": [` + one + `], "verdict": "Unsafe"}`:      "Unsafe",

		`{"Issues": [{"File": "a.go:3-4", "Level": "HIGH", "Message": "x[0] } leaks"}]}`:       "",
		`[{"file_path": "a.go", "lines": [3, 4], "priority": "P1", "body": "x[0] } leaks"}]`:   "",
		`{path: 'a.go', start_line: '4', end_line: 3, severity: 1, comment: "x[0] } leaks"}`:   "",
		`{"path": "a.go", "line": "L3-L4", "severity": "critical", "title": "x[0] } leaks"}  `: "",
	} {
		assert.Equal(t, answer{findings: want, listed: true, rest: rest}, parse(said), said)
	}
}

func TestOnlyAnEmptyListMeansNoFindings(t *testing.T) {
	for _, said := range []string{`{"findings": []}`, "```json\n[]\n```"} {
		assert.Equal(t, answer{listed: true}, parse(said), said)
	}
	for _, said := range []string{
		"", "Line 3 leaks.", "It returns [] for a []byte, and {} too.", `{"findings": ["a.go leaks"]}`, `{"findings": null}`,
		`{"findings": [{"path": "a.go", "te`, `{"error": "overloaded"}`, "- [ ] check the lock",
		`{"findings": [{"path": "PATH", "line": 1, "text": "TEXT"}]}`, strings.Repeat("[", 100_000),
	} {
		assert.Equal(t, answer{rest: said}, parse(said), said[:min(len(said), 80)])
	}
}

func TestTheWordsAfterReview(t *testing.T) {
	names := Names{
		Agents:   []string{"native", "codex"},
		IsCommit: func(word string) bool { return word == "main" || word == "origin/main" },
	}
	for argument, want := range map[string]string{
		"":                         "|||",
		"Codex":                    "codex|||",
		"origin/main codex":        "codex||the changes against origin/main|",
		"openai/gpt-5 turn":        "native|openai/gpt-5|the last turn's changes|",
		"codex check the locks":    "codex|||check the locks",
		"main for races":           "||the changes against main|races",
		"for session handling":     "|||session handling",
		"look for races":           "|||look for races",
		"check main loop for bugs": "",
		"codx":                     "",
		"stop it now":              "",
		"for stop words":           "|||stop words",
		"codx main":                "",
		"session handling":         "",
	} {
		r, err := names.Parse(argument)
		if want == "" {
			assert.ErrorContains(t, err, `put "for" before`, argument)
			continue
		}
		require.NoError(t, err, argument)
		of := ""
		if r.Scope != nil {
			of = scope.Describe(*r.Scope)
		}
		assert.Equal(t, want, fmt.Sprint(r.Chosen.Agent, "|", r.Chosen.Model, "|", of, "|", r.Focus))
	}
}

func TestThePromptNumbersLinesAndNamesWhatItLacks(t *testing.T) {
	text, lacking := prompt(scope.Changes{Files: []state.FileChange{
		{Diff: state.Diff{Path: "long", Patch: "@@ -0,0 +1 @@\n" + strings.Repeat("+x\n", maxPatches)}},
		{Diff: state.Diff{Path: "short", Patch: "@@ -7,2 +9,2 @@\n a\n-b\n+c\n"}},
	}}, "")
	assert.Equal(t, 1, lacking)
	assert.Contains(t, text, "## long\n\n+0 -0 there is no room for its diff, so read the file\n")
	assert.Contains(t, text, "    9  a\n      -b\n   10 +c\n")
}
