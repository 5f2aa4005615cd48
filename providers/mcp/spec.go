package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/settings"
	"agentls/session/config"
)

// inherited names the variables that a server gets from the client. With all of
// them no two terminals could share one, and each would hold every key of the user's.
const inherited = "PATH HOME USER LOGNAME SHELL LANG LC_ALL TZ TMPDIR DISPLAY WAYLAND_DISPLAY " +
	"DBUS_SESSION_BUS_ADDRESS XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_RUNTIME_DIR " +
	"HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS " +
	"USERPROFILE APPDATA LOCALAPPDATA PROGRAMFILES SYSTEMROOT SYSTEMDRIVE COMSPEC PATHEXT TEMP TMP"

// minSecret is the length from which a variable's value is kept out of messages.
const minSecret = 8

// spec is a server's settings with their variables filled in. Sessions with equal specs share one server.
type spec struct {
	name, dir string
	command   []string
	env       environ.Env
	url       string
	headers   []string
	sse       bool
	// values holds each expanded value, followed by its placeholder.
	values []string
	// flaw tells why the server cannot be started.
	flaw error
}

func newSpec(config config.Config, name string, server settings.MCPServer) spec {
	s := spec{name: name, dir: cmp.Or(server.Dir, config.Cwd), sse: server.SSE}
	for variable := range strings.FieldsSeq(inherited) {
		if value := config.Env.Get(variable); value != "" {
			s.env = append(s.env, variable+"="+value)
		}
	}
	s.command = s.expand(config.Env, server.Command...)
	s.headers = s.expand(config.Env, server.Headers...)
	s.env = append(s.env, s.expand(config.Env, server.Env...)...)
	s.url = s.expand(config.Env, server.URL)[0]
	if s.url != "" {
		s.env = append(s.env, "PWD="+config.Env.Get("PWD")) // SSL_CERT_FILE may start there.
	}
	address, err := url.Parse(s.url)
	switch {
	case s.flaw != nil:
	case (len(s.command) == 0) == (s.url == ""):
		s.flaw = errors.New("it needs either a command or a url")
	case s.url != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		s.flaw = errors.New("its url is not a web address; start it with http:// or https://")
	}
	return s
}

// Check tells why a server of the settings could not be started. It starts and contacts nothing.
func Check(config config.Config, name string) error {
	s := newSpec(config, name, config.Settings.MCP[name])
	if s.flaw != nil || s.url != "" {
		return s.flaw
	}
	if _, err := s.program(); err != nil {
		return s.redact(err)
	}
	return nil
}

// expand fills in ${NAME} and ${NAME:-default}.
func (s *spec) expand(env environ.Env, texts ...string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		for _, name := range environ.Placeholders(text) {
			if value := env.Get(name); len(value) >= minSecret {
				s.values = append(s.values, value, "${"+name+"}")
			}
		}
		var err error
		texts[i], err = env.Expand(text)
		s.flaw = cmp.Or(err, s.flaw)
	}
	return texts
}

func (s *spec) key() string {
	return fmt.Sprintf("%q %q %q %q %q %q %v %v", s.name, s.dir, s.command, s.env, s.url, s.headers, s.sse, s.flaw)
}

// redact takes what came from variables out of an error, which will be stored with the transcript.
func (s *spec) redact(err error) error {
	return errors.New(strings.NewReplacer(s.values...).Replace(err.Error()))
}
