package settings

import (
	"path/filepath"
	"strings"

	"agentls/internal/base/claude"
	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/project"
)

// Folder is what holds in a session's folder besides the user's settings: the settings of each folder
// from the top of its repository down, and Claude Code's deny rules. The zero Folder holds nothing.
type Folder struct {
	// Files are those that are trusted.
	Files []string
	// Skipped tells of what is not trusted, or is broken and can be done without. None of it stops a turn.
	Skipped []problem.Problem
	// Claude holds the rules from Claude Code's files. They only restrict, so they need no trust.
	Claude []claude.Rule

	place  project.Place
	levels []level
}

// Trust tells whether the person trusts the files of a folder, which have this digest.
type Trust func(dir, digest string) (bool, error)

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
	folder := Folder{place: place}
	var untrusted []string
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
		default:
			untrusted = append(untrusted, l.files...)
		}
	}
	if len(untrusted) > 0 {
		folder.Skipped = append(folder.Skipped, problem.Untrusted.Skipping(
			"ignoring "+strings.Join(untrusted, ", ")+", which you have not trusted as it is now, "+
				"but for its deny and ask rules; read it, then run `agentls trust` in "+place.Dir))
	}
	for _, l := range folder.levels {
		if !l.trusted {
			_, flaws := l.file.restrictions()
			folder.skip(flaws)
		}
	}
	rules := claude.Read(env, place, claude.ManagedDir())
	folder.Claude = rules.Deny
	folder.skip(rules.Skipped)
	return folder, nil
}

func (folder *Folder) skip(flaws []error) {
	for _, err := range flaws {
		folder.Skipped = append(folder.Skipped, skipping(err))
	}
}

func skipping(err error) problem.Problem {
	return problem.BadSettings.Skipping("skipping " + err.Error())
}

// layers returns the folders' settings from the top down, and then Claude Code's rules.
func (folder *Folder) layers() (layers []layer, err error) {
	for _, l := range folder.levels {
		var table map[string]any
		if !l.trusted {
			table, _ = l.file.restrictions() // ReadFolder has told of the flaws.
		} else if table, err = l.file.parse(); err != nil {
			return nil, err
		}
		next := newLayer(table, l.file.placeOf)
		next.dir = l.dir
		layers = append(layers, next)
	}
	for _, r := range folder.Claude {
		next := newLayer(nil, func([]string) string { return r.File + ", as " + r.Text })
		next.Set(keyOf("permissions", "deny"), r.Ours)
		layers = append(layers, next)
	}
	return layers, nil
}
