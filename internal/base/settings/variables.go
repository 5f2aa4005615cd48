package settings

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/spelling"
)

const variablePrefix = "AGENTLS_"

// variable is a setting that the environment can give, such as AGENTLS_UI_THEME.
type variable struct {
	trail []string
	field reflect.StructField
}

func variableName(trail []string) string {
	return variablePrefix + strings.ToUpper(strings.Join(trail, "_"))
}

// variablesOf lists those of a struct that lies at a trail. Maps have none.
func variablesOf(t reflect.Type, trail ...string) (all []variable) {
	for field := range t.Fields() {
		here := append(slices.Clone(trail), field.Tag.Get("mapstructure"))
		if field.Type.Kind() == reflect.Struct {
			all = append(all, variablesOf(field.Type, here...)...)
		} else if field.Type.Kind() != reflect.Map {
			all = append(all, variable{here, field})
		}
	}
	return all
}

// readVariables does not use viper's BindEnv, which would read the daemon's environment and not the client's.
func readVariables(env environ.Env) (layer, error) {
	l := newLayer(nil, variableName)
	for _, v := range variablesOf(schema) {
		name := variableName(v.trail)
		text := strings.TrimSpace(env.Get(name))
		if text == "" {
			continue
		}
		var value any
		if v.field.Type.Kind() == reflect.String || json.Unmarshal([]byte(text), &value) != nil {
			value = text
		}
		checked, bad := check(v.trail, value, v.field.Type, v.field.Tag)
		if bad != nil {
			return layer{}, problem.BadSettings.Errorf("the variable %s: %s", name, bad.message)
		}
		l.Set(keyOf(v.trail...), checked)
	}
	return l, nil
}

// MisspeltVariables tells of each variable whose name is nearly a setting's.
func MisspeltVariables(env environ.Env) (notes []string) {
	var known []string
	for _, v := range variablesOf(schema) {
		known = append(known, strings.Join(v.trail, "_"))
	}
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		key, ours := strings.CutPrefix(strings.ToUpper(name), variablePrefix)
		if !ours {
			continue
		}
		nearest := spelling.Nearest(key, known)
		meant := variablePrefix + strings.ToUpper(nearest)
		if nearest != "" && env.Get(meant) != env.Get(name) {
			notes = append(notes, fmt.Sprintf("the variable %s is not read; did you mean %s?", name, meant))
		}
	}
	return notes
}
