package acp

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/language"
	"agentls/session/state"
	"agentls/session/workspace"
)

// LanguageServers gives every rig a server for *.bad, which finds an error in each line with a "!".
func (hostOnly) LanguageServers(config.Config, *workspace.Workspace, boundary.ServerGate) workspace.Servers {
	return badLines{}
}

type badLines struct{ language.Sources }

func (badLines) Installed() bool { return true }

func (badLines) Diagnose(_ context.Context, paths []string) (report language.Report, _ error) {
	for _, path := range paths {
		if !strings.HasSuffix(path, ".bad") {
			continue
		}
		report.Checked = append(report.Checked, path)
		content, _ := os.ReadFile(path)
		for i, line := range strings.Split(string(content), "\n") {
			if strings.Contains(line, "!") {
				report.Diagnostics = append(report.Diagnostics, language.Diagnostic{Path: path, Line: i + 1, Message: line})
			}
		}
	}
	return report, nil
}

func TestAnAgentHearsOfTheErrorsThatItsEditsLeave(t *testing.T) {
	r := newFakeRig(t, "")
	write := func(content string) string {
		return `call fs/write_text_file {"path":"a.bad","content":"old!\n` + content + `\n"}`
	}
	diff := `"toolCallId":"e","kind":"edit","content":[{"type":"diff","path":"a.bad","oldText":"fine","newText":"new!"}]`
	ask := `call session/request_permission {"toolCall":{` + diff + `},"options":[{"optionId":"y","name":"y","kind":"allow_once"}]}`
	edit := `sh printf 'old!\nnew!\n' > a.bad`
	done := `update {"sessionUpdate":"tool_call","title":"edit","status":"completed",` + diff + `}`
	const found = "a.bad:2: error: new!"
	for name, c := range map[string]struct {
		script []string
		heard  string
	}{
		"through us":            {[]string{write("new!")}, "heard: New errors after your earlier edits:\n" + found},
		"by itself":             {[]string{ask, edit, done}, "heard: New errors after your earlier edits:\n" + found},
		"without asking":        {[]string{edit, done}, "had not been checked before.\n" + found},
		"before a tool of ours": {[]string{write("new!"), `tool read {"path":"a.bad"}`}, "New errors after your earlier edits"},
		"mended in time":        {[]string{write("new!"), write("good")}, ""},
	} {
		r.write(r.path("a.bad"), "old!\nfine\n")
		// In one session, what a case has read would make the next one's write lose unseen lines.
		text, _ := r.open().answerAll(state.OptionAllow, c.script...)
		assert.Contains(t, text, c.heard, name)
		assert.NotContains(t, text, "error: old!", name)
		assert.Equal(t, c.heard != "", strings.Contains(text, found), name)
		assert.Equal(t, c.heard != "" && name != "before a tool of ours", strings.Contains(text, "heard:"), name)
	}
}

func TestDiagnosticsKeepsSecretAndDeniedFilesOut(t *testing.T) {
	r := newFakeRig(t, "", "[permissions]\ndeny = ['read(denied.bad)']")
	r.write(r.path(".env"), "DB_PASSWORD=dummy0123secret\n")
	r.write(r.path(".env.bad"), "hidden!\n")
	r.write(r.path("denied.bad"), "hidden!\n")
	r.write(r.path("a.bad"), "dummy0123secret!\n")
	r.write(r.path("b.txt"), "")
	w := r.open()
	all := w.turn("tool diagnostics {}")
	assert.Contains(t, all, "a.bad:1: error: [secret: DB_PASSWORD]!")
	assert.Contains(t, all, "Checked 1 of 2 files.")
	assert.NotRegexp(t, "hidden|denied.bad|dummy0123", all)
	assert.Contains(t, w.turn(`tool diagnostics {"path":"b.txt"}`), "not checked: b.txt: no language server")
}
