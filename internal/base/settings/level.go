package settings

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentls/internal/base/problem"
)

const (
	folderName   = ".agentls"
	maxHookFiles = 100
)

// level is all in one folder that can start a program or grant something, as it
// was when read. Load uses the very bytes that digest covers, whatever has happened since.
type level struct {
	dir   string
	files []string
	// digest is "" when the folder has no such file.
	digest  string
	trusted bool
	// skipped tells of what is broken in .mcp.json or among the scripts.
	skipped []problem.Problem

	file, serversFile file
	servers           map[string]MCPServer
}

// readLevel reads a folder's settings, its .mcp.json and the scripts of its hooks.
func readLevel(dir string) (folder level, err error) {
	folder.dir = dir
	if folder.file, err = readFile(filepath.Join(dir, folderName)); err != nil {
		return level{}, err
	}
	scripts, err := folder.readScripts(filepath.Join(dir, folderName, "hooks"))
	if err != nil {
		return level{}, err
	}
	folder.serversFile = folder.readServers(dir)
	digest := sha256.New()
	for _, f := range append([]file{folder.file, folder.serversFile}, scripts...) {
		if f.path != "" {
			folder.files = append(folder.files, f.path)
			fmt.Fprintf(digest, "%q %d\n%s", strings.TrimPrefix(f.path, dir), len(f.data), f.data)
			folder.digest = fmt.Sprintf("%x", digest.Sum(nil))
		}
	}
	return folder, nil
}

func (folder *level) readScripts(dir string) (scripts []file, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
			return nil
		case err != nil:
			return unreadable(fmt.Errorf("%s: %w", dir, err))
		case entry.IsDir():
			return nil
		case len(scripts) == maxHookFiles:
			return file{path: dir}.errorf(0, "holds more than %d files; keep only the hooks' scripts there", maxHookFiles)
		}
		path := filepath.Join(dir, name)
		script, err := file{path: path}.read()
		if err != nil {
			folder.skipped = append(folder.skipped, problem.Problem{Reason: problem.BadSettings, Message: "trust does not cover a hook's file: " + err.Error()})
		}
		scripts = append(scripts, file{path: path, data: script.data})
		return nil
	})
	return scripts, err
}

// readServers takes in the folder's .mcp.json, and returns it.
func (folder *level) readServers(dir string) file {
	path := filepath.Join(dir, ".mcp.json")
	if _, err := os.Lstat(path); err != nil {
		return file{}
	}
	skip := func(err error) {
		folder.skipped = append(folder.skipped, skipping(err))
	}
	f, err := file{path: path}.read()
	if err != nil {
		skip(err)
		return file{path: path}
	}
	var document struct{ MCPServers map[string]json.RawMessage }
	if err := cmp.Or(f.checkEncoding(), f.checkNothingIsDropped()); err != nil {
		skip(err)
	} else if err := json.Unmarshal(f.text(), &document); !json.Valid(f.text()) {
		skip(f.syntaxError(err))
	} else if document.MCPServers == nil {
		skip(f.errorf(0, `not valid JSON of the form {"mcpServers": {…}}; correct the file`))
	}
	folder.servers = map[string]MCPServer{}
	for _, name := range slices.Sorted(maps.Keys(document.MCPServers)) {
		if server, err := parseServer(document.MCPServers[name]); err != nil {
			skip(f.errorf(f.lineOf([]string{name}), "the server %q: %v", name, err))
		} else {
			folder.servers[strings.ToLower(name)] = server
		}
	}
	return f
}

func parseServer(raw json.RawMessage) (MCPServer, error) {
	var entry struct {
		Type, Command, URL string
		Args               []string
		Env, Headers       map[string]string
		Disabled           bool
	}
	err := json.Unmarshal(raw, &entry)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return MCPServer{}, fmt.Errorf("%s cannot be a JSON %s; correct it", strings.TrimSpace("its "+strings.ToLower(wrong.Field)+" entry"), wrong.Value)
	}
	server := MCPServer{
		URL: entry.URL, SSE: strings.EqualFold(entry.Type, "sse"), Disabled: entry.Disabled,
		Env: entries(entry.Env, "="), Headers: entries(entry.Headers, ": "),
	}
	if entry.Command != "" {
		server.Command = append([]string{entry.Command}, entry.Args...)
	}
	return server, err
}

func entries(table map[string]string, separator string) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		list = append(list, name+separator+table[name])
	}
	return list
}
