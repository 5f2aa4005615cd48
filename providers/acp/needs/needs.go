// Package needs knows what each built-in agent needs in the sandbox: its files, keys and hosts. It reads
// the environment and the agent's user settings. A project's files have no say, since the agent writes there.
package needs

import (
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/session/boundary"
)

// Agent is how an agent is about to be started.
type Agent struct {
	Dir string
	Env environ.Env
	// Model is the one that the person chose, or "".
	Model string
}

// Needs is what one agent needs.
type Needs struct {
	boundary.Agent
	// Env holds the entries that it gets besides the person's. TightEnv is added in mode edit.
	Env, TightEnv environ.Env
	// SignIn is the file that it renews, and that its other processes may replace.
	SignIn string

	// variables are the names of the agent's own variables. A * in one stands for any text.
	variables []string
	// folders and files are those that it cannot make for itself in mode edit.
	folders []string
	files   map[string]string
}

// Finder returns an agent's needs, or tells why it cannot be confined.
type Finder func(Agent) (*Needs, error)

// github is where agents fetch their plugins and news as they start.
var github = []string{"github.com", "api.github.com", "codeload.github.com", "raw.githubusercontent.com"}

func newNeeds(variables ...string) *Needs {
	n := &Needs{variables: variables, files: map[string]string{}}
	n.Keep("*_PROXY", "*_proxy") // One may hold a password, and be the only way to the vendor.
	n.Keeps = func(name string) bool {
		return slices.ContainsFunc(n.variables, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, name) // A bad pattern matches nothing.
			return matches
		})
	}
	return n
}

// Custom returns the needs of an agent of which only names are known. It may use any model's key.
func Custom(a Agent, names ...string) *Needs {
	n := newNeeds("ANTHROPIC_CUSTOM_HEADERS")
	for _, p := range providers {
		n.Keep(p.keys...)
	}
	for _, name := range names {
		n.Keep(variablePrefix(name) + "*")
		n.Credentials = append(n.Credentials, a.home("."+name), a.configHome(name), a.dataHome(name))
	}
	return n
}

// Keep counts more variables as the agent's own.
func (n *Needs) Keep(names ...string) { n.variables = append(n.variables, names...) }

// Prepare makes what the agent would make at its first start, and cannot in mode edit.
func (n *Needs) Prepare() (err error) {
	for _, folder := range slices.Concat(n.Homes, n.folders) {
		err = errors.Join(err, os.MkdirAll(folder, 0o700))
	}
	for path, content := range n.files {
		// It stays as it is if it exists, and is not needed if its folder does not.
		if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_, _ = file.WriteString(content)
			_ = file.Close()
		}
	}
	return err
}

// home names the agent's own folder. It may change only those parts that writes or signsIn name.
func (n *Needs) home(folder string) {
	n.Homes = append(n.Homes, folder)
	n.Credentials = append(n.Credentials, folder)
}

// writes names folders whose changes last.
func (n *Needs) writes(folders ...string) {
	n.State = append(n.State, folders...)
	n.folders = append(n.folders, folders...)
}

// protects names folders of settings or code that stay read-only, even inside one that it writes.
func (n *Needs) protects(folders ...string) {
	n.Protected = append(n.Protected, folders...)
	n.folders = append(n.folders, folders...)
}

func (n *Needs) signsIn(file string) {
	n.SignIn = file
	n.State = append(n.State, file)
}

// reaches adds the hosts of the addresses that are set.
func (n *Needs) reaches(addresses ...string) {
	for _, address := range addresses {
		u, err := url.Parse(strings.TrimSpace(address))
		if err != nil || u.Hostname() == "" || strings.Contains(u.Host, "*") {
			continue
		}
		port := u.Port()
		switch {
		case port != "":
		case u.Scheme == "http":
			port = "80"
		default:
			port = "443"
		}
		n.Hosts = append(n.Hosts, net.JoinHostPort(strings.ToLower(u.Hostname()), port))
	}
}

// variablePrefix returns how the variables of a program or a provider usually start.
func variablePrefix(name string) string {
	return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_"
}
