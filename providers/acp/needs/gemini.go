package needs

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subosito/gotenv"

	"agentls/internal/base/keyring"
)

// Gemini is a Finder.
func Gemini(a Agent) (*Needs, error) {
	above := a.place("GEMINI_CLI_HOME", a.home())
	home := filepath.Join(above, ".gemini")
	var settings struct {
		Tools    struct{ Sandbox any }
		Security struct{ Auth struct{ SelectedType string } }
	}
	file := filepath.Join(home, "settings.json")
	decode(read(file), &settings)
	sandbox := a.Env.Get("GEMINI_SANDBOX")
	if geminiSandbox(sandbox) {
		return nil, ownSandbox("GEMINI_SANDBOX")
	}
	if sandbox == "" && geminiSandbox(settings.Tools.Sandbox) {
		return nil, ownSandbox(file)
	}

	n := newNeeds("GEMINI_*", "GOOGLE_API_KEY")
	n.home(home)
	n.signsIn(filepath.Join(home, "oauth_creds.json"))
	n.writes(filepath.Join(home, "tmp"))
	n.protects(filepath.Join(home, "tmp", "bin"))
	// history holds git repositories, which its other processes run git in.
	n.Copies = in(home, "projects.json history google_accounts.json installation_id state.json")

	// Gemini looks for its key in a .env, which the sandbox hides from it.
	found := readEnv(geminiEnvFile(a.Dir, above))
	for _, name := range []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"} {
		if found[name] != "" && a.Env.Get(name) == "" {
			n.Env = n.Env.With(name, found[name])
		}
	}
	for name, value := range readEnv(filepath.Join(home, ".env")) {
		a.Env = a.Env.With(name, cmp.Or(a.Env.Get(name), value))
	}

	method := settings.Security.Auth.SelectedType
	// The person's own .env counts too, or a project's .env without a key would take Gemini out of the sandbox.
	const key = "GEMINI_API_KEY"
	hasKey := cmp.Or(a.Env.Get(key), found[key], readEnv(filepath.Join(above, ".env"))[key]) != ""
	inKeyring := method == "gemini-api-key" && !hasKey ||
		method == "oauth-personal" && a.on("GEMINI_FORCE_ENCRYPTED_FILE_STORAGE")
	if inKeyring && keyring.Available(a.Env) && !a.on("GEMINI_FORCE_FILE_STORAGE") {
		return nil, errors.New("its sign-in is in the system's keyring, which is out of the sandbox's reach; " +
			"set GEMINI_API_KEY")
	}

	n.Hosts = []string{"generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com"}
	n.Refused = []string{"play.googleapis.com"}
	if method == "oauth-personal" {
		n.Hosts = append(n.Hosts, "www.googleapis.com") // It looks up the account's owner there.
	}
	n.reaches(a.values("GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT")...)
	if method == "vertex-ai" || a.on("GOOGLE_GENAI_USE_VERTEXAI") {
		n.vertex(a)
	}
	return n, nil
}

// readEnv returns the variables of a .env, up to any line that it cannot parse.
func readEnv(path string) map[string]string { return gotenv.Parse(strings.NewReader(read(path))) }

// geminiSandbox reads the setting, which is a switch, the name of a container engine, or an object.
func geminiSandbox(setting any) bool {
	switch setting := setting.(type) {
	case bool:
		return setting
	case string:
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(strings.TrimSpace(setting)))
	case map[string]any:
		return setting["enabled"] == true
	}
	return false
}

// geminiEnvFile returns the nearest .env, which is the one that Gemini reads, or "".
func geminiEnvFile(dir, home string) string {
	var folders []string
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	for _, folder := range append(folders, home) {
		for _, path := range in(folder, ".gemini/.env .env") {
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
	}
	return ""
}
