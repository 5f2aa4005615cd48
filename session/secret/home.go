package secret

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/keyfile"
	"agentls/internal/base/webport"
	"agentls/session/workspace"
)

// A store is a folder in which programs keep credentials.
type store struct {
	// variable moves the folder. The usual place still counts, since it may hold older ones.
	variable string
	// usual is the folder's path from the home folder.
	usual string
	// names are the files and folders in it, separated by commas. A line may end after a comma.
	names string
	// only limits the store to one system.
	only string
}

// applications are the names that desktop programs share between systems.
const applications = `Code/User/globalStorage/state.vscdb,Code/User/globalStorage/state.vscdb.backup,
	Cursor/User/globalStorage/state.vscdb,Cursor/User/globalStorage/state.vscdb.backup,
	Code/User/mcp.json,Code - Insiders/User/mcp.json,
	Bitwarden,Bitwarden CLI,1Password,Slack,discord,Signal,BraveSoftware`

var stores = []store{
	// Keys and passwords.
	{names: `.ssh,.gnupg,.password-store,.pki,.netrc,_netrc,.authinfo,.authinfo.gpg,
		.git-credentials,.git-credential-cache,.gcm,.subversion/auth`},
	{variable: "XDG_DATA_HOME", usual: ".local/share", names: "agentls/" + keyfile.Folder},
	{variable: "XDG_DATA_HOME", usual: ".local/share", names: "agentls/" + webport.Folder + "/devices.json"},
	// Clouds and databases.
	{names: `.aws,.azure,.kube,.oci,.boto,.s3cfg,.gsutil,.vault-token,.terraformrc,.terraform.d/credentials.tfrc.json,
		.pulumi/credentials.json,.fly/config.yml,.wrangler/config,.cloudflared,.databrickscfg,.sentryclirc,.kaggle,
		.pgpass,.my.cnf,.mylogin.cnf`},
	// Registries.
	{names: `.npmrc,.yarnrc.yml,.bunfig.toml,.pypirc,.m2/settings.xml,.m2/settings-security.xml,.gem/credentials,
		.bundle/config,.hex/hex.config,.ivy2/.credentials,.sbt/.credentials,.nuget/NuGet/NuGet.Config,
		.huggingface/token`},
	{variable: "CARGO_HOME", usual: ".cargo", names: "credentials,credentials.toml"},
	{variable: "DOCKER_CONFIG", usual: ".docker", names: "config.json"},
	{variable: "GRADLE_USER_HOME", usual: ".gradle", names: "gradle.properties"},
	{variable: "COMPOSER_HOME", usual: ".composer", names: "auth.json"},
	{variable: "HF_HOME", usual: ".cache/huggingface", names: "token,stored_tokens"},
	// Browsers.
	{names: `.mozilla,.thunderbird,.librewolf,snap/firefox,snap/chromium,
		.zen,.floorp,.waterfox,snap/brave,snap/opera,snap/vivaldi,
		.var/app/org.mozilla.firefox,.var/app/com.google.Chrome,.var/app/org.chromium.Chromium,
		.var/app/com.brave.Browser,.var/app/com.microsoft.Edge,.var/app/com.vivaldi.Vivaldi,.var/app/com.opera.Opera,
		.var/app/io.gitlab.librewolf-community,.var/app/app.zen_browser.zen,.var/app/org.gnome.Epiphany`},
	{variable: "XDG_DATA_HOME", usual: ".local/share", names: "epiphany,qutebrowser"},
	// Histories.
	{names: `.bash_history,.sh_history,.history,.python_history,.node_repl_history,.irb_history,.psql_history,
		.mysql_history,.sqlite_history,.rediscli_history,.dbshell,.mongodb/mongosh,.Rhistory,
		.ipython/profile_default/history.sqlite`},
	{variable: "ZDOTDIR", names: ".zsh_history,.zhistory,.histfile,.zsh_sessions"},
	// Other agents.
	{variable: "CLAUDE_CONFIG_DIR", usual: ".claude", names: ".credentials.json,.device-keys.json,backups,ide"},
	{variable: "CLAUDE_CONFIG_DIR", names: ".claude.json,.claude.json.backup"},
	{variable: "CODEX_HOME", usual: ".codex", names: "auth.json,.credentials.json,.env,shell_snapshots"},
	{variable: "GEMINI_CLI_HOME", names: `.gemini/oauth_creds.json,.gemini/gemini-credentials.json,
		.gemini/mcp-oauth-tokens.json,.gemini/a2a-oauth-tokens.json,.gemini/.env`},
	{variable: "COPILOT_HOME", usual: ".copilot", names: "config.json,providers.json,mcp-oauth-config"},
	{names: `.cursor/auth.json,.qwen/oauth_creds.json,.pi/agent/auth.json,.cline/data/secrets.json,.continue/.env,
		.aider/oauth-keys.env,.env,.cursor/mcp.json,.vscode-server/data/User/mcp.json`},

	{variable: "XDG_CONFIG_HOME", usual: ".config", names: `gcloud,doctl,hcloud,rclone,netlify,heroku,stripe,
		.wrangler/config,configstore/firebase-tools.json,sops/age,op,gopass,gh/hosts.yml,hub,glab-cli/config.yml,
		git/credentials,containers/auth.json,helm/registry,pypoetry/auth.toml,composer/auth.json,pnpm/rc,
		anthropic,github-copilot,cursor/auth.json,goose/secrets.yaml,
		google-chrome,google-chrome-beta,google-chrome-unstable,google-chrome-canary,chromium,
		microsoft-edge,microsoft-edge-beta,microsoft-edge-dev,vivaldi,opera,mozilla,zen,librewolf,` + applications},
	{variable: "XDG_DATA_HOME", usual: ".local/share", names: `keyrings,kwalletd,python_keyring,gopass,
		gem/credentials,uv/credentials,com.vercel.cli,fish/fish_history,atuin,
		opencode/auth.json,opencode/mcp-auth.json,amp/secrets.json,crush/crush.json`},
	{variable: "XDG_CACHE_HOME", usual: ".cache", names: "huggingface/token,huggingface/stored_tokens,git/credential"},

	{only: "darwin", usual: "Library", names: "Keychains,Cookies,Safari,Containers/com.apple.Safari"},
	{only: "darwin", usual: "Library/Application Support", names: `Google/Chrome,Chromium,Firefox,Microsoft Edge,Arc,
		Google/Chrome Beta,Google/Chrome Dev,Google/Chrome Canary,Vivaldi,com.operasoftware.Opera,zen,librewolf,
		doctl,com.vercel.cli,sops/age,pypoetry/auth.toml,glab-cli/config.yml,` + applications},
	{only: "windows", variable: "APPDATA", usual: "AppData/Roaming", names: `gcloud,gnupg,GitHub CLI/hosts.yml,Mozilla,
		Microsoft/Credentials,Microsoft/Protect,Microsoft/UserSecrets,Microsoft/Windows/PowerShell/PSReadLine,
		NuGet/NuGet.Config,postgresql/pgpass.conf,pypoetry/auth.toml,rclone,Opera Software,zen,librewolf,
		` + applications},
	{only: "windows", variable: "LOCALAPPDATA", usual: "AppData/Local", names: `Google/Chrome/User Data,
		Microsoft/Edge/User Data,Chromium/User Data,BraveSoftware,Microsoft/Credentials,Microsoft/Vault,
		Vivaldi/User Data,github-copilot,glab-cli/config.yml`},

	{variable: "GH_CONFIG_DIR", usual: ".config/gh", names: "hosts.yml"},
	{variable: "GLAB_CONFIG_DIR", usual: ".config/glab-cli", names: "config.yml"},
}

// pointers are the variables that name a file or a folder of credentials, or a list of them.
var pointers = strings.Fields(`GNUPGHOME PASSWORD_STORE_DIR NETRC HISTFILE SOPS_AGE_KEY_FILE PGPASSFILE KUBECONFIG
	AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE GOOGLE_APPLICATION_CREDENTIALS
	CLOUDSDK_CONFIG AZURE_CONFIG_DIR AZURE_FEDERATED_TOKEN_FILE NPM_CONFIG_USERCONFIG npm_config_userconfig
	REGISTRY_AUTH_FILE TF_CLI_CONFIG_FILE RCLONE_CONFIG ANTHROPIC_CONFIG_DIR HF_TOKEN_PATH`)

// places returns the files and folders in which programs keep a person's credentials. They need not exist.
func places(home string, env environ.Env) (places []string) {
	if !filepath.IsAbs(home) {
		return nil
	}
	for _, s := range stores {
		if s.only != "" && s.only != runtime.GOOS {
			continue
		}
		folders := []string{filepath.Join(home, s.usual)}
		if moved := env.Get(s.variable); s.variable != "" && filepath.IsAbs(moved) {
			folders = append(folders, moved)
		}
		for _, folder := range folders {
			for name := range strings.SplitSeq(s.names, ",") {
				places = append(places, filepath.Join(folder, strings.TrimSpace(name)))
			}
		}
	}
	for _, variable := range pointers {
		for _, place := range filepath.SplitList(env.Get(variable)) {
			place = filepath.Clean(env.ExpandHome(place))
			// People switch such files off with /dev/null.
			if filepath.IsAbs(place) && !strings.HasPrefix(place, "/dev/") && !workspace.Holds(place, home) {
				places = append(places, place)
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}
