package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/rule"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Credentials returns the files and folders of the person's credentials that exist and that no allow rule frees.
// They are as programs name them, so some may be links.
func (p Rules) Credentials() []string {
	j := p.lenient()
	return slices.DeleteFunc(secret.HomeOf(p.Home, p.Env).Existing(), func(place string) bool {
		// Nothing could run if the workspace itself were hidden.
		_, holdsRoot := workspace.Within(place, p.Root)
		return holdsRoot || j.freesCredential(place)
	})
}

// ProjectSecrets returns the workspace's secret files that no allow rule frees. Some may be links.
func (p Rules) ProjectSecrets() []string {
	j := p.lenient()
	return slices.DeleteFunc(secret.Find(j.root), j.freesFile)
}

// Frees reports whether an allow rule names a secret file.
func (p Rules) Frees(path string) bool { return p.lenient().freesFile(path) }

// Secrecy tells why a file is on the built-in list.
type Secrecy int

// The kinds of secrecy. A file that an allow rule frees is Public.
const (
	Public Secrecy = iota
	// SecretFile is a file such as .env, whose values can be masked.
	SecretFile
	// Credential is a file in one of the places where programs keep the person's credentials.
	Credential
)

// Secrecy judges a file by its name and by where its links lead.
func (p Rules) Secrecy(path string) Secrecy {
	j := p.lenient()
	path = under(j.root, path)
	return j.secrecy(secret.HomeOf(p.Home, p.Env), path, workspace.RealPath(path))
}

// Sieve returns Secrecy for many files whose links are resolved already.
func (p Rules) Sieve() func(written, target string) Secrecy {
	j, home := p.lenient(), secret.HomeOf(p.Home, p.Env)
	return func(written, target string) Secrecy { return j.secrecy(home, written, target) }
}

// lenient returns a judge that frees nothing if the rules are broken.
func (p Rules) lenient() judge {
	j, err := newJudge(p)
	if err != nil {
		j.allow = nil
	}
	return j
}

func (j judge) secrecy(home *secret.Home, written, target string) Secrecy {
	names := slices.Compact([]string{target, filepath.Clean(written)})
	for _, name := range names {
		if home.Holds(name) {
			if j.freesCredential(target) {
				return Public
			}
			return Credential
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return secret.File(name) && !j.freesFile(name) }) {
		return SecretFile
	}
	return Public
}

// freesCredential tells whether an allow rule covers a path and spells out a place of credentials, as read(~/.aws/**) does and read(~/**) does not.
func (j judge) freesCredential(path string) bool {
	_, found := j.allow.find(Read, func(r rule.Rule) bool {
		base, glob := j.anchor(r.Pattern)
		if _, inside := workspace.Within(j.root, base); !inside { // A link in the workspace does not stretch a rule.
			base = workspace.RealPath(base)
		}
		names := secret.HomeOf(j.Home, j.Env).Holds(base)
		return names && globs(base, glob, workspace.RealPath(path))
	})
	return found
}

// freesFile tells whether an allow rule covers a secret file by its name, as read(.env) and read(**/*.pem) do and read(**) does not.
func (j judge) freesFile(path string) bool {
	_, found := j.allow.find(Read, func(r rule.Rule) bool {
		base, glob := j.anchor(r.Pattern)
		named := glob == "" || strings.Trim(glob[strings.LastIndexByte(glob, '/')+1:], "*?.") != ""
		return named && (globs(base, glob, path) || j.permits(r, workspace.RealPath(path), false))
	})
	return found
}

// secret is the verdict on reading a file that is on the built-in list. It reports whether the file is.
func (j judge) secret(written, target, shown string) (Verdict, bool) {
	secrecy := j.secrecy(secret.HomeOf(j.Home, j.Env), written, target)
	if secrecy == Public {
		return Verdict{}, false
	}
	grant := rule.Rule{Kind: Read, Pattern: rule.EscapePath(shown)}
	if secret.IsFolder(target) {
		grant.Pattern += "/**"
	}
	masked := j.masked && secrecy == SecretFile
	verdict := Verdict{Decision: Ask, Grants: []string{grant.String()}}
	switch {
	case j.Mode != state.ModeAuto && masked:
		verdict.Reason = shown + " may hold secrets. They stay masked if you allow this once, and most do not if you allow it for the session or always"
	case j.Mode != state.ModeAuto:
		verdict.Reason = shown + " may hold secrets, which the model would see"
	case masked && (secret.Dotenv(written) || secret.Dotenv(target)):
		verdict = allowed()
	default: // Nobody is asked in this mode.
		verdict = refuse("reading %s is denied, since it may hold secrets; the user can free it with the allow rule %s", shown, grant)
	}
	return verdict, true
}
