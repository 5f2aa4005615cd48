package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// readServers takes in the folder's .mcp.json, if it has one.
func (l *level) readServers() {
	path := filepath.Join(l.dir, ".mcp.json")
	if _, err := os.Lstat(path); err != nil {
		return
	}
	l.serversFile.path = path
	f, err := l.serversFile.read()
	if err != nil {
		l.skip(err)
		return
	}
	l.serversFile = f
	var document struct{ MCPServers map[string]json.RawMessage }
	if err := cmp.Or(f.checkEncoding(), f.checkNothingIsDropped()); err != nil {
		l.skip(err)
	} else if err := json.Unmarshal(f.text(), &document); !json.Valid(f.text()) {
		l.skip(f.syntaxError(err))
	} else if document.MCPServers == nil {
		l.skip(f.errorf(0, `not valid JSON of the form {"mcpServers": {…}}; correct the file`))
	}
	l.servers = map[string]MCPServer{}
	for _, name := range sortedKeys(document.MCPServers) {
		if server, err := parseServer(document.MCPServers[name]); err != nil {
			l.skip(f.errorf(f.lineOf([]string{name}), "the server %q: %v", name, err))
		} else {
			l.servers[strings.ToLower(name)] = server
		}
	}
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
		what := oneLine("its " + strings.ToLower(wrong.Field) + " entry")
		return MCPServer{}, fmt.Errorf("%s cannot be a JSON %s; correct it", what, wrong.Value)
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
	for _, name := range sortedKeys(table) {
		list = append(list, name+separator+table[name])
	}
	return list
}

// withServers adds those of each .mcp.json to the servers of the settings. The nearest wins whole,
// and the settings win over all, where viper would merge two servers key by key.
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
