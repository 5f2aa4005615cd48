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
func (rs Rules) Credentials() []string {
	j := rs.lenient()
	return slices.DeleteFunc(secret.HomeOf(rs.Home, rs.Env).Existing(), func(place string) bool {
		// Nothing could run if the workspace itself were hidden.
		return workspace.Holds(place, rs.Root) || j.freesCredential(place)
	})
}

// ProjectSecrets returns the workspace's secret files that no allow rule frees. Some may be links.
func (rs Rules) ProjectSecrets() []string {
	j := rs.lenient()
	return slices.DeleteFunc(secret.Find(j.root), j.freesFile)
}

// Frees reports whether an allow rule names a secret file.
func (rs Rules) Frees(path string) bool { return rs.lenient().freesFile(path) }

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
func (rs Rules) Secrecy(path string) Secrecy {
	j := rs.lenient()
	path = under(j.root, path)
	return j.secrecy(secret.HomeOf(rs.Home, rs.Env), path, workspace.RealPath(path))
}

// SecrecyFunc returns Secrecy for many files whose links are resolved already.
func (rs Rules) SecrecyFunc() func(written, target string) Secrecy {
	j, home := rs.lenient(), secret.HomeOf(rs.Home, rs.Env)
	return func(written, target string) Secrecy { return j.secrecy(home, written, target) }
}

// lenient returns a judge that frees nothing if the rules are broken.
func (rs Rules) lenient() judge {
	j, err := newJudge(rs)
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

// freesCredential tells whether an allow rule covers a path and spells out a place of credentials,
// as read(~/.aws/**) does and read(~/**) does not.
func (j judge) freesCredential(path string) bool {
	return j.allow.has(Read, func(r rule.Rule) bool {
		base, glob := j.anchorAllow(r.Pattern)
		return secret.HomeOf(j.Home, j.Env).Holds(base) && globs(base, glob, workspace.RealPath(path))
	})
}

// freesFile tells whether an allow rule covers a secret file by its name,
// as read(.env) and read(**/*.pem) do and read(**) does not.
func (j judge) freesFile(path string) bool {
	return j.allow.has(Read, func(r rule.Rule) bool {
		base, glob := j.anchor(r.Pattern)
		named := glob == "" || strings.Trim(glob[strings.LastIndexByte(glob, '/')+1:], "*?.") != ""
		return named && (globs(base, glob, path) || j.permits(r, workspace.RealPath(path), false))
	})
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
	why := shown + " may hold secrets, which the model would see"
	switch {
	case j.Mode == state.ModeAuto && masked && (secret.Dotenv(written) || secret.Dotenv(target)):
		return allowed(), true
	case j.Mode == state.ModeAuto: // Nobody is asked in this mode.
		const format = "reading %s is denied, since it may hold secrets; the user can free it with the allow rule %s"
		return refuse(format, shown, grant), true
	case masked:
		why = shown + " may hold secrets. They stay masked if you allow this once, " +
			"and most do not if you allow it for the session or always"
	}
	return Verdict{Decision: Ask, Reason: why, Why: why, Grants: []string{grant.String()}}, true
}
