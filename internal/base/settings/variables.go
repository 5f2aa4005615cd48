package settings

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
)

const variablePrefix = "AGENTLS_"

// fromVariables returns the layer of AGENTLS_MODE, AGENTLS_UI_THEME and so on.
// viper's own binding would read the daemon's environment, not the client's.
func fromVariables(env environ.Env) (map[string]any, error) {
	return variableTable(env, nil, reflect.TypeFor[Settings]())
}

func variableName(trail []string) string {
	return variablePrefix + strings.ToUpper(strings.Join(trail, "_"))
}

func variableTable(env environ.Env, trail []string, t reflect.Type) (map[string]any, error) {
	table, byKey := map[string]any{}, fields(t)
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		field, here := byKey[key], append(slices.Clone(trail), key)
		if field.Type.Kind() == reflect.Struct {
			inner, err := variableTable(env, here, field.Type)
			if err != nil {
				return nil, err
			}
			table[key] = inner
			continue
		}
		name := variableName(here)
		text := strings.TrimSpace(env.Get(name))
		if text == "" || field.Type.Kind() == reflect.Map {
			continue
		}
		var value any
		if field.Type.Kind() == reflect.String || json.Unmarshal([]byte(text), &value) != nil {
			value = text
		}
		var bad *fault
		if table[key], bad = check(here, value, field.Type, field.Tag); bad != nil {
			return nil, problem.BadSettings.Errorf("the variable %s: %s", name, bad.message)
		}
	}
	return table, nil
}
