package settings

import (
	"slices"
	"strings"

	"github.com/spf13/viper"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
)

// Load returns the settings for a client with this environment. The zero
// Folder gives the user's alone. An error is a one-line problem.Problem.
func Load(env environ.Env, folder Folder) (Settings, error) {
	layers, err := readLayers(env, folder)
	if err != nil {
		return Settings{}, err
	}
	return merge(layers, folder)
}

// layer is the checked settings of one source, with keys in lower case.
type layer struct {
	table map[string]any
	// source names where the value at a trail of keys was set.
	source func(trail []string) string
	// dir is the folder whose settings these are, or "" for those of no folder.
	dir string
}

func readLayers(env environ.Env, folder Folder) (layers []layer, err error) {
	user, err := readFile(env.ConfigDir())
	if err != nil {
		return nil, err
	}
	table, err := user.parse()
	if err != nil {
		return nil, err
	}
	folders, err := folder.layers()
	if err != nil {
		return nil, err
	}
	variables, err := fromVariables(env)
	layers = slices.Concat([]layer{{table: table, source: user.placeOf}}, folders, []layer{{table: variables, source: variableName}})
	for _, l := range layers {
		folder.anchorRules(l)
	}
	return layers, err
}

func merge(layers []layer, folder Folder) (Settings, error) {
	// No key holds this delimiter, so a name such as [providers."llama.cpp"] stays whole.
	v := viper.NewWithOptions(viper.KeyDelimiter("\x00"))
	rules := map[string][]string{}
	for _, layer := range layers {
		lists, _ := layer.table["permissions"].(map[string]any)
		for name, list := range lists {
			rules[name] = slices.Concat(rules[name], texts(list))
		}
		// Merging writes a later layer's keys into the tables of an earlier one.
		if err := v.MergeConfigMap(cloneTable(layer.table)); err != nil {
			return Settings{}, problem.BadSettings.Errorf("settings: %v", err)
		}
	}
	s := Settings{Agent: "native", Effort: DefaultEffort, Mode: "ask", UI: UI{Theme: "auto", Notify: true}, Sandbox: Sandbox{Enabled: true}}
	s.setTerminalDefaults()
	if err := v.Unmarshal(&s); err != nil {
		return Settings{}, problem.BadSettings.Errorf("settings: %s", oneLine(err.Error()))
	}
	s.Permissions = Permissions{Allow: rules["allow"], Ask: rules["ask"], Deny: rules["deny"]}
	// Names of tables lose their case, so what refers to them must too.
	s.Agent, s.Delegate.Agent = strings.ToLower(s.Agent), strings.ToLower(s.Delegate.Agent)
	if provider, model, ok := strings.Cut(s.Model, "/"); ok {
		s.Model = strings.ToLower(provider) + "/" + model
	}
	folder.anchorPrograms(&s, func(trail ...string) string { return setter(layers, trail).dir })
	s.MCP = folder.withServers(s.MCP)
	return s, nil
}

// setter returns the last layer that sets something at a trail, or the zero layer.
func setter(layers []layer, trail []string) layer {
	for _, l := range slices.Backward(layers) {
		if l.at(trail) != nil {
			return l
		}
	}
	return layer{}
}

func texts(list any) (all []string) {
	items, _ := list.([]any)
	for _, item := range items {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
