package secret

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentls/session/workspace"
)

// maxRead is how much of a file is searched for secrets.
const maxRead = 1 << 20

// A suspicion is how likely a file is to hold secrets, going by its name.
type suspicion int

const (
	harmless suspicion = iota
	// ifFilled is for files that often hold no secret, such as certificates.
	ifFilled
	certain
)

var examples = []string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"}

func marksExample(word string) bool { return slices.Contains(examples, word) }

// suspect judges a name in any case. It runs for each file of a search, so it uses no patterns.
func suspect(name string) suspicion {
	name = strings.ToLower(strings.TrimRight(name, ". ")) // Windows ignores these at the end.
	level := suspectLower(name)
	if level != harmless && slices.ContainsFunc(words(name), marksExample) {
		return harmless
	}
	return level
}

func suspectLower(name string) suspicion {
	switch name {
	case "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk", "master.key",
		".netrc", "_netrc", ".git-credentials", ".pgpass", ".pypirc", ".dev.vars", ".secrets":
		return certain
	case ".envrc", ".npmrc", ".yarnrc.yml", ".flaskenv", "credentials", "credentials.json", "kubeconfig",
		"secrets.json", "secrets.toml", "secrets.yml", "secrets.yaml", "local.settings.json":
		return ifFilled
	}
	extension := filepath.Ext(name)
	switch extension {
	case ".env", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".tfstate":
		return certain
	case ".pem", ".key", ".p8", ".tfvars":
		return ifFilled
	case ".js", ".mjs", ".cjs", ".ts", ".md", ".pub":
		return harmless
	}
	holds := func(part string) bool { return strings.Contains(name, part) }
	likeKey := strings.HasPrefix(name, "id_") || strings.HasSuffix(name, "_key") || strings.HasSuffix(name, "_rsa")
	switch {
	case strings.HasPrefix(name, ".env") && !strings.HasPrefix(name, ".envi"):
		return certain
	case strings.HasSuffix(name, ".tfstate.backup"):
		return certain
	case extension == "" && likeKey, extension == ".json" && slices.ContainsFunc(accounts, holds):
		return ifFilled
	}
	return harmless
}

// accounts are parts of the names that Google's key files have.
var accounts = []string{"service-account", "service_account", "serviceaccount", "adminsdk", "client_secret"}

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
}

// File reports whether a file holds secrets, by its name or, where that leaves a doubt, by its content.
func File(path string) bool {
	switch suspect(filepath.Base(path)) {
	case certain:
		return !IsFolder(path) // Python's virtual environments are often named .env.
	case ifFilled:
		return len(valuesOf(path)) > 0
	}
	return false
}

// Dotenv reports whether a file is named like .env, so that all its secrets can be told from the rest of it.
func Dotenv(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") ||
		slices.Contains([]string{".flaskenv", ".dev.vars", ".secrets"}, name)
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// read returns the start of a file's text. It leaves pipes alone, which password managers put in the place of .env.
func read(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	// PowerShell saves UTF-16.
	content, _ := io.ReadAll(transform.NewReader(io.LimitReader(file, maxRead), unicode.BOMOverride(transform.Nop)))
	return workspace.Plain(string(content))
}
