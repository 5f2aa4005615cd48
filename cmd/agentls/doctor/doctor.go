// Package doctor tells what would keep a session from working, and how to mend it.
// It contacts no host, opens no keyring and starts no daemon, agent or server.
package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentls/clients/tui/keymap"
	"agentls/internal/base/claude"
	"agentls/internal/base/logs"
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
	config config.Config
	topic  string
	report func(Finding)
}

// Examine reports each finding as it is made.
func (s Site) Examine(report func(Finding)) {
	e := &exam{Site: s, report: report}
	known, _ := s.stored() // checkDaemon tells what is wrong with the database.
	e.topic = "settings"
	if e.checkSettings(known) {
		e.check("settings", e.checkSkipped)
		e.check("keys", e.checkKeys)
		e.check("agents", e.checkAgents)
		e.check("mcp", e.checkServers)
		e.check("sandbox", e.checkSandbox)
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
func (e *exam) checkSettings(known stored) bool {
	_, err := logs.Level(e.Env)
	e.passes(err, Broken)
	policy, policyErr := settings.LoadPolicy(e.PolicyDir)
	folder, folderErr := e.folder(known)
	e.config, err = e.Site.config(folder)
	e.config.Policy = policy
	if slices.Contains([]bool{e.passes(policyErr, Broken), e.passes(folderErr, Broken), e.passes(err, Broken)}, false) {
		e.say(Absent, "what depends on the settings is checked once they load")
		return false
	}
	if files := append(settings.UserFiles(e.Env), folder.Files...); len(files) > 0 {
		e.say(Fine, "%s", strings.Join(files, ", "))
	} else {
		e.say(Fine, "no file, and none is needed; one would go in %s", e.Env.ConfigDir())
	}
	e.listClaudeRules(folder.Claude)
	for _, problem := range folder.Skipped {
		e.passes(problem, Doubtful)
	}
	return true
}

func (e *exam) listClaudeRules(rules []claude.Rule) {
	byFile := map[string][]string{}
	for _, r := range rules {
		byFile[r.File] = append(byFile[r.File], r.Text)
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		e.say(Fine, "%s denies here too: %s", file, strings.Join(byFile[file], ", "))
	}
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
	for _, file := range native.Unusable(e.config) {
		e.say(Doubtful, "%s is skipped: %v", file.Path, file.Err)
	}
}

func (e *exam) checkKeys() {
	isNative := e.config.Settings.Agent == config.NativeAgent
	model, err := registry.New(nil).Name(e.config)
	if e.passes(err, needed(isNative, Absent)) {
		e.say(Fine, "the native agent's model is %s", model)
	}
	provider, _, _ := strings.Cut(model, "/")
	for _, account := range registry.Accounts(e.config) {
		_, configured := e.config.Settings.Providers[account.Provider]
		if account.Source == "" && !configured && account.Provider != provider {
			continue
		}
		keyErr := registry.CheckKey(e.config, account.Provider)
		if keyErr != nil && err != nil && keyErr.Error() == err.Error() {
			continue
		}
		if e.passes(keyErr, needed(isNative && account.Provider == provider, Doubtful)) && account.Source != "" {
			e.say(Fine, "%s has a key from %s (not tried)", account.Provider, account.Source)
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

func (e *exam) checkServers() {
	for _, name := range slices.Sorted(maps.Keys(e.config.Settings.MCP)) {
		if e.config.Settings.MCP[name].Disabled {
			e.say(Absent, "%s is disabled", name)
		} else if err := mcp.Check(e.config, name); err != nil {
			e.say(Doubtful, "%s is skipped: %v", name, err)
		} else {
			e.say(Fine, "%s (not started; /mcp shows how it does)", name)
		}
	}
}
