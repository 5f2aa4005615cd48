// Package doctor tells what would keep a session from working, and how to mend it.
// It contacts no host, opens no keyring and starts no daemon, agent or server.
package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentls/clients/hooks"
	"agentls/clients/tui/keymap"
	"agentls/internal/base/keyfile"
	"agentls/internal/base/logs"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/providers/acp"
	"agentls/providers/mcp"
	"agentls/providers/native"
	"agentls/providers/registry"
	"agentls/session/config"
)

// Health is the verdict on one thing.
type Health string

// The kinds of health.
const (
	Fine Health = "ok"
	// Absent is what is not there and not needed.
	Absent Health = "absent"
	// Doubtful stops no turn, but is likely not what was meant.
	Doubtful Health = "warning"
	Broken   Health = "broken"
)

// Finding is one line of the report. Unless all is fine, its text has the next step.
type Finding struct {
	Topic  string `json:"topic"`
	Health Health `json:"health"`
	Text   string `json:"text"`
}

type exam struct {
	Site
	folder config.Folder
	config config.Config
	topic  string
	report func(Finding)
}

// Examine reports each finding as it is made.
func (s Site) Examine(report func(Finding)) {
	db, _ := s.openStore() // checkDaemon tells what is wrong with the database.
	e := &exam{Site: s, folder: s.folder(db), topic: "settings", report: report}
	if e.checkSettings() {
		e.check("settings", e.checkSkipped)
		e.check("files", e.checkFiles)
		e.check("keys", e.checkKeys)
		e.check("inline", e.checkCompletion)
		e.check("keys", e.checkKeyFiles)
		e.check("agents", e.checkAgents)
		e.check("agents", e.checkStatusHooks)
		e.check("mcp", e.checkServers)
		e.check("lsp", e.checkLanguageServers)
		e.check("sandbox", e.checkSandbox)
	}
	if db != nil {
		_ = db.Close() // checkDaemon opens and closes its files, which would drop SQLite's locks on them.
	}
	e.check("shell", e.checkShell)
	e.check("daemon", e.checkDaemon)
}

func (e *exam) check(topic string, check func()) {
	e.topic = topic
	check()
}

func (e *exam) say(health Health, format string, args ...any) {
	e.report(Finding{Topic: e.topic, Health: health, Text: fmt.Sprintf(format, args...)})
}

// passes reports an error, if there is one.
func (e *exam) passes(err error, otherwise Health) bool {
	if err != nil {
		e.say(otherwise, "%v", err)
	}
	return err == nil
}

// needed makes a missing thing Broken if the next turn would use it.
func needed(inUse bool, otherwise Health) Health {
	if inUse {
		return Broken
	}
	return otherwise
}

// checkSettings reports whether they loaded. What depends on them cannot be judged otherwise.
func (e *exam) checkSettings() bool {
	_, err := logs.Level(e.Env)
	e.passes(err, Broken)
	e.config, _, err = e.folder.Resolve(e.Env, e.Flags)
	if problem.Is(err, problem.Forbidden) {
		err = nil // checkAgents tells of an agent that the policy forbids.
	}
	if !e.passes(err, Broken) {
		e.say(Absent, "what depends on the settings is checked once they load")
		return false
	}
	if paths := settings.UserFiles(e.Env); len(paths) > 0 {
		e.say(Fine, "%s", strings.Join(paths, ", "))
	} else {
		e.say(Fine, "you have no file, and need none; one would go in %s", e.Env.ConfigDir())
	}
	return true
}

// checkSkipped finds what a turn goes on without.
func (e *exam) checkSkipped() {
	for _, note := range settings.MisspeltVariables(e.Env) {
		e.say(Doubtful, "%s", note)
	}
	_, err := keymap.New(e.config.Settings.UI.Keys)
	e.passes(err, Doubtful)
	for _, name := range slices.Sorted(maps.Keys(e.config.Settings.Hooks)) {
		if flaw := native.HookFlaw(e.config.Policy, e.config.Settings.Hooks[name]); flaw != "" {
			e.say(Doubtful, "[hooks.%s] is skipped: %s", name, flaw)
		}
	}
}

func (e *exam) checkKeys() {
	isNative := !e.config.Hosted()
	cfg := e.nativeConfig(e.folder)
	model, err := registry.New(nil).Name(cfg)
	if e.passes(err, needed(isNative, Absent)) {
		e.say(Fine, "the native agent's model is %s", model)
	}
	provider, _, _ := strings.Cut(model, "/")
	for _, account := range registry.Accounts(cfg) {
		_, configured := cfg.Settings.Providers[account.Provider]
		if account.Source == "" && !configured && account.Provider != provider {
			continue
		}
		keyErr := registry.CheckKey(cfg, account.Provider)
		if keyErr != nil && err != nil && keyErr.Error() == err.Error() {
			continue
		}
		if e.passes(keyErr, needed(isNative && account.Provider == provider, Doubtful)) && account.Source != "" {
			e.say(Fine, "%s has a key from %s (not tried)", account.Provider, account.Source)
		}
	}
}

func (e *exam) checkKeyFiles() {
	for _, file := range keyfile.All(e.Env) {
		if file.Exposed() {
			e.say(Doubtful, "%s is open to other users; run `chmod 600 %[1]s`", file)
		}
	}
}

func (e *exam) checkAgents() {
	host := acp.NewHost(nil, e.Version)
	defer host.Close()
	inUse := e.config.Settings.Agent
	ids := []string{inUse}
	for _, agent := range host.Agents(e.config) {
		if agent.Text != inUse {
			ids = append(ids, agent.Text)
		}
	}
	for _, id := range ids {
		cfg := e.config
		cfg.Settings.Agent = id
		err := cfg.Policy.CheckAgent(id)
		if err == nil && id != config.NativeAgent {
			_, err = host.Agent(cfg)
		}
		unused := Absent
		if _, configured := cfg.Settings.Agents[strings.TrimPrefix(id, "custom:")]; configured {
			unused = Doubtful
		}
		switch {
		case !e.passes(err, needed(id == inUse, unused)):
		case id == inUse:
			e.say(Fine, "%s is the one in use", id)
		default:
			e.say(Fine, "%s is installed", id)
		}
	}
}

func (e *exam) checkStatusHooks() {
	for _, agent := range hooks.Agents(e.Env) {
		if agent.Outdated() {
			e.say(Doubtful, "the status hooks of %s are out of date; run `agentls hooks install %[1]s`", agent.Name)
		}
	}
}

func (e *exam) checkServers() {
	for _, name := range slices.Sorted(maps.Keys(e.config.Settings.MCP)) {
		server := e.config.Settings.MCP[name]
		if _, err := server.Fill(e.Env); err != nil && server.Source != "" {
			continue // checkFiles has named it.
		}
		if server.Disabled {
			e.say(Absent, "%s is disabled", name)
		} else if err := mcp.Check(e.config, name); err != nil {
			e.say(Doubtful, "%s is skipped: %v", name, err)
		} else {
			e.say(Fine, "%s (doctor does not start it; /mcp shows how it does)", name)
		}
	}
}
