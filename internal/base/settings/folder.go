package settings

import (
	"path/filepath"
	"slices"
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
		folder.Skipped = append(folder.Skipped, problem.Problem{
			Reason: problem.Untrusted,
			Message: "ignoring " + strings.Join(untrusted, ", ") + ", which you have not trusted as it is now, " +
				"but for its deny and ask rules; read it, then run `agentls trust` in " + place.Dir,
		})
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
	return problem.Problem{Reason: problem.BadSettings, Message: "skipping " + err.Error()}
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
		layers = append(layers, layer{table: table, source: l.file.placeOf, dir: l.dir})
	}
	for _, r := range folder.Claude {
		layers = append(layers, layer{
			table:  map[string]any{"permissions": map[string]any{"deny": entriesOf(r.Ours)}},
			source: func([]string) string { return r.File + ", as " + r.Text },
		})
	}
	return layers, nil
}

// withServers adds those of each .mcp.json to the servers of the settings, which win.
func (folder *Folder) withServers(servers map[string]MCPServer) map[string]MCPServer {
	for _, l := range slices.Backward(folder.levels) {
		for name, server := range l.servers {
			if _, taken := servers[name]; taken || !l.trusted {
				continue
			}
			if servers == nil {
				servers = map[string]MCPServer{}
			}
			server.Dir = folder.startIn(l.dir)
			servers[name] = server
		}
	}
	return servers
}

// serverSource names the .mcp.json that withServers took a server from.
func (folder *Folder) serverSource(name string) string {
	for _, l := range slices.Backward(folder.levels) {
		if _, has := l.servers[name]; has && l.trusted {
			return l.serversFile.placeOf([]string{name})
		}
	}
	return Default
}
