// Package hooks has other agents' own programs report their status to the session list.
package hooks

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"agentls/internal/base/environ"
	"agentls/internal/base/wholefile"
	"agentls/session/state"
)

// signature is in each hook of ours, and in no other.
const signature = " hooks report "

//go:embed opencode.js
var opencodePlugin string

// Agent is a program that has hooks.
type Agent struct {
	Name string
	// Path is the file that holds them.
	Path   string
	events []event
}

type event struct {
	name   string
	status state.SessionStatus
}

// Agents lists the programs, with their files in this environment.
func Agents(env environ.Env) []Agent {
	in := func(variable, folder string, rest ...string) string {
		return filepath.Join(cmp.Or(env.Get(variable), filepath.Join(env.Home(), folder)), filepath.Join(rest...))
	}
	events := func(prompt, tool, asks, stop, end string) []event {
		return []event{
			{prompt, state.SessionRunning}, {tool, state.SessionRunning}, {asks, state.SessionWaiting},
			{stop, state.SessionIdle}, {end, state.SessionEnded},
		}
	}
	common := events("UserPromptSubmit", "PostToolUse", "PermissionRequest", "Stop", "SessionEnd")
	copilot := events("userPromptSubmitted", "postToolUse", "notification", "agentStop", "sessionEnd")
	gemini := events("BeforeAgent", "AfterTool", "Notification", "AfterAgent", "SessionEnd")
	return []Agent{
		{"claude", in("CLAUDE_CONFIG_DIR", ".claude", "settings.json"), common},
		{"codex", in("CODEX_HOME", ".codex", "hooks.json"), common},
		{"copilot", in("COPILOT_HOME", ".copilot", "hooks", "agentls.json"), copilot},
		{"gemini", in("GEMINI_CLI_HOME", "", ".gemini", "settings.json"), gemini},
		{"opencode", in("XDG_CONFIG_HOME", ".config", "opencode", "plugins", "agentls.js"), nil},
	}
}

// ownsFile tells that the file holds nothing of the user's.
func (a Agent) ownsFile() bool { return strings.HasPrefix(filepath.Base(a.Path), "agentls.") }

// Installed reports whether the hooks are in place.
func (a Agent) Installed() bool {
	content, err := os.ReadFile(a.Path)
	return err == nil && (a.ownsFile() || bytes.Contains(content, []byte(signature)))
}

// Install adds hooks that run program, in place of any of ours, and leaves the rest of the file as it is.
func (a Agent) Install(program string) error {
	if a.events == nil {
		quoted, _ := json.Marshal(program) // A string always encodes.
		return a.write(strings.Replace(opencodePlugin, `"agentls"`, string(quoted), 1))
	}
	content, err := a.withoutOurs()
	for _, e := range a.events {
		if err == nil {
			content, err = appendTo(content, "hooks."+e.name, a.entry(program, e.status))
		}
	}
	if err != nil {
		return err
	}
	return a.write(content)
}

func appendTo(content, path string, entry any) (string, error) {
	if !gjson.Get(content, path).Exists() {
		return sjson.Set(content, path, []any{entry})
	}
	return sjson.Set(content, path+".-1", entry)
}

func (a Agent) entry(program string, status state.SessionStatus) any {
	words := signature + a.Name + " " + string(status)
	// It stays silent even once agentls has been removed.
	posix := "'" + strings.ReplaceAll(program, "'", `'\''`) + "'" + words + " 2>/dev/null || true"
	if a.Name == "copilot" {
		powershell := "& '" + strings.ReplaceAll(program, "'", "''") + "'" + words
		return map[string]string{"type": "command", "bash": posix, "powershell": powershell}
	}
	command := posix
	if runtime.GOOS == "windows" { // Each agent uses another shell there, and only a bare name suits all.
		command = "agentls" + words
	}
	return map[string]any{"hooks": []map[string]string{{"type": "command", "command": command}}}
}

// Uninstall removes our hooks alone.
func (a Agent) Uninstall() error {
	switch {
	case !a.Installed():
		return nil
	case a.ownsFile():
		return os.Remove(a.Path)
	}
	content, err := a.withoutOurs()
	if err != nil {
		return err
	}
	return a.write(content)
}

func (a Agent) withoutOurs() (string, error) {
	if a.ownsFile() {
		return `{"version":1}`, nil
	}
	raw, err := os.ReadFile(a.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	content := cmp.Or(strings.TrimSpace(strings.TrimPrefix(string(raw), "\uFEFF")), "{}")
	var shape struct{ Hooks map[string]any }
	if err := json.Unmarshal([]byte(content), &shape); err != nil {
		return "", fmt.Errorf(
			"%s is not plain JSON settings (%w); mend it or remove its comments, and try again", a.Path, err)
	}
	for _, e := range a.events {
		if content, err = removeOurs(content, "hooks."+e.name); err != nil {
			return "", err
		}
	}
	if all := gjson.Get(content, "hooks"); all.Exists() && len(all.Map()) == 0 {
		return sjson.Delete(content, "hooks")
	}
	return content, nil
}

// removeOurs takes our hooks out of the list at path, along with the groups and the list that this empties.
func removeOurs(content, path string) (_ string, err error) {
	entries := gjson.Get(content, path).Array()
	for i, entry := range slices.Backward(entries) {
		if !strings.Contains(entry.Raw, signature) {
			continue
		}
		here := fmt.Sprint(path, ".", i)
		if entry.Get("hooks").Exists() {
			content, err = removeOurs(content, here+".hooks")
			if err != nil || gjson.Get(content, here+".hooks").Exists() {
				continue
			}
		}
		if content, err = sjson.Delete(content, here); err != nil {
			break
		}
	}
	if err == nil && len(entries) > 0 && len(gjson.Get(content, path).Array()) == 0 {
		return sjson.Delete(content, path)
	}
	return content, err
}

// write keeps the file's mode, and any link to it.
func (a Agent) write(content string) error {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(content), "", "  ") == nil {
		content = indented.String() + "\n"
	}
	if err := os.MkdirAll(filepath.Dir(a.Path), 0o700); err != nil {
		return err
	}
	return wholefile.Write(a.Path, []byte(content), 0o600)
}
