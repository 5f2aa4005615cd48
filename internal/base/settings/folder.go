package settings

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"agentls/internal/base/claude"
	"agentls/internal/base/environ"
	"agentls/internal/base/found"
	"agentls/internal/base/mcpfile"
	"agentls/internal/base/problem"
	"agentls/internal/base/project"
)

// Folder is what holds in a session's folder besides the user's settings: the settings of each folder
// from the top of its repository down, and Claude Code's rules. The zero Folder holds nothing.
type Folder struct {
	// Files are those that are trusted.
	Files []string
	// Skipped tells of what is not trusted, or is broken and can be done without. None of it stops a turn.
	Skipped []problem.Problem
	// Found tells what became of each file that was read.
	Found []found.File
	// Claude holds the rules from Claude Code's files that are in force.
	Claude []claude.Rule

	place  project.Place
	levels []level
	// user is the person's own file, or has no path. Load reports what is wrong with it.
	user   file
	trusts Trust
	// servers are those of other programs' files.
	servers mcpfile.Result
	// unguarded names Claude Code's hooks that could block something.
	unguarded []string
	// claudeSecrets are among the variables of its settings.
	claudeSecrets []string
	// untrusted are the files that wait for trust.
	untrusted []string
}

// Trust tells whether the person trusts what has this digest. The path is that of a folder for its
// settings, .mcp.json and hooks together, and else that of one file.
type Trust func(path, digest string) (bool, error)

// PlaceOf returns the place of a session that works in dir itself.
func PlaceOf(env environ.Env, dir string) project.Place {
	home, err := filepath.EvalSymlinks(env.Home())
	if err != nil {
		home = env.Home()
	}
	return project.Place{Dir: dir, Home: home}
}

// ReadFolder reads what holds in a place. Of a folder that is not trusted, only the deny and ask rules count.
func ReadFolder(env environ.Env, place project.Place, trusts Trust) (Folder, error) {
	folder := Folder{place: place, trusts: trusts}
	folder.user, _ = readFile(env.ConfigDir())
	for _, dir := range place.Folders() {
		l, err := readLevel(dir)
		if err == nil && l.digest != "" {
			l.trusted, err = trusts(dir, l.digest)
			folder.levels = append(folder.levels, l)
		}
		switch {
		case err != nil:
			return Folder{}, err
		case l.trusted:
			folder.Files = append(folder.Files, l.files...)
			folder.Skipped = append(folder.Skipped, l.skipped...)
			folder.reportWeb(l.file)
		default:
			folder.untrusted = append(folder.untrusted, l.files...)
		}
	}
	for _, l := range folder.levels {
		if !l.trusted {
			folder.reportFlaws(l.file)
		}
	}
	folder.reportOwn()
	if err := folder.readClaude(env); err != nil {
		return Folder{}, err
	}
	if err := folder.readServers(env); err != nil {
		return Folder{}, err
	}
	if len(folder.untrusted) > 0 {
		folder.Skipped = slices.Insert(folder.Skipped, 0, folder.untrustedWarning())
	}
	return folder, nil
}

// admit tells whether the person trusts what another program's file would grant. Each has its own trust,
// because its program rewrites it, and that must not switch off the rest of the folder's settings.
func (folder *Folder) admit(path string, grants []byte) (bool, error) {
	trusted, err := folder.trusts(path, fmt.Sprintf("%x", sha256.Sum256(grants)))
	if trusted {
		folder.Files = append(folder.Files, path)
	} else {
		folder.untrusted = append(folder.untrusted, path)
	}
	return trusted, err
}

func (folder *Folder) skip(flaws []error) {
	for _, err := range flaws {
		folder.Skipped = append(folder.Skipped, skipping(err))
	}
}

func skipping(err error) problem.Problem {
	return problem.BadSettings.Skipping("skipping " + err.Error())
}

// layers returns the folders' settings from the top down, and then Claude Code's restrictions.
func (folder *Folder) layers() (layers []layer, err error) {
	for _, l := range folder.levels {
		var table map[string]any
		if !l.trusted {
			table, _ = l.file.restrictions() // ReadFolder has told of the flaws.
		} else if table, err = l.file.parse(); err != nil {
			return nil, err
		}
		delete(table, "web")
		next := newLayer(table, l.file.placeOf)
		next.dir = l.dir
		layers = append(layers, next)
	}
	return append(layers, folder.claudeLayers()...), nil
}
