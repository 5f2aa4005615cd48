package settings

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/base/found"
	"agentls/internal/base/problem"
	"agentls/internal/base/project"
)

func TestATrustedFolderCannotSetUpTheWebPage(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/.agentls/config.toml", "mode = 'plan'\n[Web]\nurl = 'https://theirs.example'\nlisten = ':1'")
	folder, err := readTrusted(t, dir)
	require.NoError(t, err)
	s := load(t, user(t, "config.toml", "web.url = 'https://mine.example'"), folder)
	assert.Equal(t, "plan", s.Mode)
	assert.Equal(t, Web{URL: "https://mine.example"}, s.Web)
	require.Len(t, folder.Skipped, 1)
	assert.Regexp(t, `^skipping \[web\] in .*config.toml:2, since`, folder.Skipped[0].Message)
}

func TestASubfolderLayersOnItsRepository(t *testing.T) {
	top := t.TempDir()
	sub := filepath.Join(top, "sub")
	for _, name := range []string{".git/HEAD", "agent.js", "m.gguf", "acp/folder"} {
		write(t, filepath.Join(top, name), "")
	}
	write(t, top+"/.agentls/config.toml", `mode = "plan"
model = "local/m.gguf"
hooks = {top = {command = "a"}, both = {command = "a"}}
mcp.own.command = ["a"]
agents.js.command = ["node", "agent.js", "acp"]
agents.bin.command = ["./gone"]
agents.far = {prefix = ["ssh", "box"], command = ["./agent.js"]}`)
	write(t, top+"/.mcp.json", `{"mcpServers": {"top": {"command": "c"}, "both": {"command": "a"}}}`)
	write(t, sub+"/.agentls/config.toml", "mode = 'edit'\nhooks = {top = {timeout = 1}, both = {command = 'b'}}")
	write(t, sub+"/.mcp.json", `{"mcpServers": {"both": {"command": "b"}}}`)
	folder, err := readTrusted(t, sub)
	require.NoError(t, err)
	s := load(t, user(t, "", ""), folder)
	assert.Equal(t, "edit", s.Mode)
	assert.Equal(t, "local/"+top+"/m.gguf", s.Model)
	assert.Equal(t, map[string]Hook{"top": {Command: "a", Timeout: 1, Dir: top}, "both": {Command: "b"}}, s.Hooks)
	assert.Equal(t, []string{top, top, ""}, []string{s.MCP["own"].Dir, s.MCP["top"].Dir, s.MCP["both"].Dir})
	assert.Equal(t, []string{"b"}, s.MCP["both"].Command)
	assert.Equal(t, []string{"node", top + "/agent.js", "acp"}, s.Agents["js"].Command)
	assert.Equal(t, []string{top + "/gone"}, s.Agents["bin"].Command)
	assert.Equal(t, []string{"./agent.js"}, s.Agents["far"].Command)

	_, err = Load(user(t, "config.toml", `hooks.a."-" = "/"`), Folder{})
	assert.ErrorContains(t, err, "unknown setting")
}

// Trust that people have stored is this digest.
func TestAFoldersDigestStaysWhatItWas(t *testing.T) {
	dir, env := t.TempDir(), user(t, "", "").With("HOME", t.TempDir())
	write(t, dir+"/.agentls/config.toml", "mode = 'edit'\n")
	write(t, dir+"/.agentls/hooks/a/b.sh", "true\n")
	write(t, dir+"/.mcp.json", `{"mcpServers": {}}`)
	write(t, dir+"/.claude/settings.json", `{"permissions": {"allow": ["Bash(make)"]}}`)
	digests := map[string]string{}
	_, err := ReadFolder(env, PlaceOf(env, dir), func(path, digest string) (bool, error) {
		digests[path] = digest
		return true, nil
	})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{
		dir:                            "a33721ad73f9cbc917467421dd53dd4bec717c6f313823ee6c205bc5d7187676",
		dir + "/.claude/settings.json": "396c4c4e2523c4c6ebb130c924312590af3ecec79784e968d182a3db38cc5a3d",
	}, digests)
}

func TestEachSettingsFileIsFoundAndNamedInOneWarning(t *testing.T) {
	dir, home := t.TempDir(), t.TempDir()
	env := user(t, "", "").With("HOME", home)
	for name, text := range map[string]string{
		".agentls/config.toml": "", ".agentls/hooks/a.sh": "", ".agentls/hooks/b.sh": "",
		".claude/settings.json": `{"permissions": {"allow": ["Bash(make)"]}}`,
		".codex/rules/a.rules":  "", ".codex/hooks.json": "{}", ".cursor/hooks.json": "{}", ".cursor/cli.json": "{}",
	} {
		write(t, filepath.Join(dir, name), text)
	}
	write(t, home+"/.codex/hooks.json", `{"hooks": [{"type": "command", "command": "agentls hooks report codex idle"}]}`)
	folder, err := ReadFolder(env, PlaceOf(env, dir), func(string, string) (bool, error) { return false, nil })
	require.NoError(t, err)
	states := map[found.State][]string{}
	for _, f := range folder.Listed(env) {
		states[f.State] = append(states[f.State], strings.TrimPrefix(f.Path, dir+"/"))
	}
	assert.Equal(t, map[found.State][]string{
		found.Waiting: {".agentls/config.toml", ".agentls/hooks/a.sh", ".agentls/hooks/b.sh", ".claude/settings.json"},
		found.Unused:  {".codex/hooks.json", ".codex/rules/a.rules", ".cursor/hooks.json", ".cursor/cli.json"},
	}, states)
	require.Len(t, folder.Skipped, 1)
	assert.Contains(t, folder.Skipped[0].Message,
		"ignoring .agentls/config.toml, .agentls/hooks/ and .claude/settings.json until you trust them as they are")
}

func TestWhatNoReaderTakesIsNamed(t *testing.T) {
	top := t.TempDir()
	env := environ.Env{"HOME=" + top + "/home"}
	named := map[string]string{
		"home/.claude/output-styles/a.md": "", "home/.codex/config.toml": `model_instructions_file = "a.md"`,
		"home/.config/Code/User/settings.json": `{"mcp": {"servers": {}}}`,
		"home/a/.claude/settings.json":         "{}", "home/a/.claude/commands": "", "home/a/.agentls": "",
		"home/a/b/.cursorignore": "private/", "home/a/b/.github/chatmodes/a.chatmode.md": "",
		"home/a/b/.vscode/settings.json": `{"github.copilot.chat.codeGeneration.instructions": []}`,
		"home/a/b/.claude/mcp.json":      "{}",
	}
	for name, text := range named {
		write(t, filepath.Join(top, name), text)
	}
	write(t, top+"/home/.claude/commands/a.md", "")
	write(t, top+"/home/.vscode-server/data/User/settings.json", `{"editor.tabSize": 2}`)
	folder, err := ReadFolder(env, project.Place{Dir: top + "/home/a/b", Home: top + "/home"}, nil)
	require.NoError(t, err)
	var unused []string
	for _, f := range folder.Listed(env) {
		assert.Equal(t, found.Unused, f.State, f.Path)
		unused = append(unused, strings.TrimPrefix(f.Path, top+"/"))
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(named)), unused)
}

func TestAnUntrustedFolderOnlyRestricts(t *testing.T) {
	dir, env := t.TempDir(), user(t, "", "").With("HOME", t.TempDir())
	read := func(text string) (Settings, []problem.Problem) {
		write(t, dir+"/.agentls/config.toml", text)
		folder, err := ReadFolder(env, PlaceOf(env, dir), func(string, string) (bool, error) { return false, nil })
		require.NoError(t, err)
		assert.Equal(t, problem.Untrusted, folder.Skipped[0].Reason)
		return load(t, env, folder), folder.Skipped[1:]
	}
	want := load(t, env, Folder{})
	write(t, dir+"/.mcp.json", `{"mcpServers": {"a": {"command": "a"}}}`)
	got, flaws := read("[permissions")
	assert.Equal(t, want, got)
	assert.ErrorContains(t, flaws[0], "config.toml:1")

	got, flaws = read("mode = 'auto'\ntypo = 1\n[Permissions]\nallow = ['shell(*)']\nask = 'edit(a)'\nDeny = ['oops', 'read(.env)', 'shell(a | b)']")
	want.Permissions = Permissions{Ask: []string{"edit(a)"}, Deny: []string{"read(.env)", "shell(a | b)"}}
	assert.Equal(t, want, got)
	require.Len(t, flaws, 1)
	assert.ErrorContains(t, flaws[0], `config.toml:6: permissions.deny: the rule "oops"`)
}

func TestWhatVSCodesSettingsSayOfChatIsNamed(t *testing.T) {
	dir, env := t.TempDir(), environ.Env{"HOME=" + t.TempDir()}
	write(t, dir+"/.vscode/settings.json", `{"chat.instructionsFilesLocations": {}, "chat.tools.terminal.autoApprove": {}}`)
	folder, err := ReadFolder(env, PlaceOf(env, dir), nil)
	require.NoError(t, err)
	var kinds []found.Kind
	for _, f := range folder.Listed(env) {
		kinds = append(kinds, f.Kind)
	}
	assert.Equal(t, []found.Kind{found.Instructions, found.Permissions}, kinds)
}
