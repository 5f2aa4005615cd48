package secret

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/base/environ"
)

// maskerAround takes a home folder's files. An allow rule frees them all, which must change nothing.
func maskerAround(t *testing.T, dir string, files map[string]string) Masker {
	t.Helper()
	home, memory := t.TempDir(), new(Memory)
	write(t, home, files)
	memory.LearnSettings(filepath.Join(home, dir), environ.Env{"HOME=" + home, "USERPROFILE=" + home})
	return memory.Masker(nil, func(string) bool { return true }, nil)
}

func TestGitsSettingsAreLearnt(t *testing.T) {
	const value = "x9Kq2LmZ8vB4nR7tYw3dummy"
	const remote = "[remote \"origin\"]\n\turl = https://ada:" + value + "@git.example/a.git\n"
	for _, config := range []string{
		remote, "\uFEFF" + strings.ReplaceAll(remote, "\n", "\r\n"),
		"url = https://" + value + "@git.example/a", "url = https://" + value + ":x-oauth-basic@git.example/a",
		`[url "https://oauth2:` + value + `@git.example/"]`,
		"[http \"https://git.example/\"]\n\textraheader = AUTHORIZATION: basic " + value,
		`[http] extraHeader = "PRIVATE-TOKEN: ` + value + `" # for CI`,
		`helper = "!f() { echo username=ada; echo password=` + value + `; }; f"`,
		"[github]\ntoken = " + value, "[sendemail]\nsmtpPass = " + value,
	} {
		m := maskerAround(t, "app/sub", map[string]string{"app/.git/HEAD": "", "app/.git/config": config})
		assert.Regexp(t, `^ada x-oauth-basic \[secret: [^]]+\]$`, m.Mask("ada x-oauth-basic "+value), config)
	}
	for file, dir := range map[string]string{
		".gitconfig": "elsewhere", ".config/git/config": "app", ".work.inc": "app", "app/.git/more": "app",
		"app/.git/modules/libs/a/config": "app", "app/.git/modules/libs/a/modules/b/config": "app",
		"app/.git/config": "linked", "app/.git/worktrees/w/config.worktree": "linked", "app/.git/modules/c/config": "app/c",
	} {
		files := map[string]string{
			"app/.git/config":              "[include]\npath = more\npath = config\n[includeIf \"gitdir:~/\"]\npath = ~/.work.inc",
			"app/.git/HEAD":                "",
			"app/.git/modules/libs/a/HEAD": "", "app/.git/modules/libs/a/modules/b/HEAD": "", "app/c/.git": "gitdir: ../.git/modules/c",
			"linked/.git": "gitdir: ../app/.git/worktrees/w\n", "app/.git/worktrees/w/commondir": "../..\n",
		}
		files[file] = remote
		assert.Equal(t, "[secret: password in git URL]", maskerAround(t, dir, files).Mask(value), file)
	}
}

func TestStartUpFilesAreLearnt(t *testing.T) {
	for file, text := range map[string]string{
		".bashrc":                    "export A=1 SHOP_KEY=dummy7shop; ls",
		".profile":                   "SHOP_KEY='dummy7'\"shop\" # live\r\nexport SHOP_KEY\r\n",
		".zshrc":                     "alias deploy='SHOP_KEY=dummy7shop ./deploy'",
		".zshenv":                    "# export SHOP_KEY=\"dummy7shop\"",
		".tcshrc":                    "setenv SHOP_KEY dummy7shop",
		".config/fish/conf.d/a.fish": "set -gx SHOP_KEY dummy7shop",
		".private":                   "export SHOP_KEY=dummy7shop\n. ~/.bash_profile",
		"Documents/PowerShell/Microsoft.PowerShell_profile.ps1": `$env:SHOP_KEY = "dummy7shop"`,
	} {
		m := maskerAround(t, "app", map[string]string{file: text, ".bash_profile": `[ -f ~/.private ] && source "$HOME/.private"`})
		assert.Equal(t, "[secret: SHOP_KEY]", m.Mask("dummy7shop"), file)
	}
}

func TestOrdinarySettingsStayReadable(t *testing.T) {
	files := map[string]string{
		".bashrc": "export GH_TOKEN=$(gh auth token) A_KEY=\"$OTHER\" B_KEY=`pass b` GPG_KEY_FILE=~/a.asc JAVA_HOME=/opt/jdk-21.0.4\n" +
			"f() { local token=something; git clone https://ada:$token@git.example/a; }",
		".gitconfig": "[user]\nsigningkey = 3AA5C34371567BD2\n[credential]\nhelper = \"!f() { echo password=$PW; }; f\"\n" +
			"[remote \"a\"]\nurl = https://my-organisation-with-a-long-name@dev.example/a\n[http]\nextraHeader = Accept: application/json",
	}
	m := maskerAround(t, "app", files)
	for _, text := range files {
		assert.Equal(t, text, m.Mask(text))
	}
}

func TestQuoted(t *testing.T) {
	const output = "../a/.env:A_KEY=1\n../a/.env:7:B_KEY=2\n../my b/.env.local:C=3\n.env:D=[secret: D]\nsrc/a.js:key = process.env.KEY\ncat: .env: No such file\n"
	assert.Equal(t, map[string]string{"../a/.env": "A_KEY=1\nB_KEY=2\n", "../my b/.env.local": "C=3\n"}, Quoted(output))
}

func BenchmarkLearnAround(b *testing.B) {
	home, memory := b.TempDir(), new(Memory)
	write(b, home, map[string]string{".bashrc": "export A_KEY=dummy7shop", ".gitconfig": "", "app/.git/HEAD": "", "app/.git/config": "url = https://ada:dummy7git@git.example"})
	for b.Loop() {
		memory.LearnSettings(filepath.Join(home, "app"), environ.Env{"HOME=" + home})
	}
}
