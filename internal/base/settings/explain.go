package settings

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"agentls/internal/base/environ"
)

// Value is a setting in force. Each permission rule is one, since rules add up.
type Value struct {
	Key string `json:"key"`
	// Value has its secrets masked.
	Value  any    `json:"value"`
	Source string `json:"source"`
}

// Default is the source of what nobody has set.
const Default = "default"

// Explain returns what Load would, with flags as a last layer and then the policy of a folder, as a list of values.
func Explain(env environ.Env, folder Folder, flags map[string]any, policyDir string) ([]Value, error) {
	layers, err := readLayers(env, folder)
	if err != nil {
		return nil, err
	}
	layers = append(layers, layer{table: flags, source: func(trail []string) string { return "--" + trail[0] }})
	all, err := merge(layers, folder)
	if err != nil {
		return nil, err
	}
	policy, decided, err := readPolicy(policyDir)
	if err != nil {
		return nil, err
	}
	e := explainer{layers: layers, folder: folder}
	e.walk(nil, reflect.ValueOf(all), "", false)
	if len(decided.table) > 0 {
		e.layers = []layer{{
			table:  map[string]any{"policy": decided.table},
			source: func(trail []string) string { return decided.source(trail[1:]) },
		}}
		e.walk([]string{"policy"}, reflect.ValueOf(policy), "", true)
	}
	return e.values, nil
}

func cloneTable(table map[string]any) map[string]any {
	table = maps.Clone(table)
	for key, value := range table {
		if inner, ok := value.(map[string]any); ok {
			table[key] = cloneTable(inner)
		}
	}
	return table
}

type explainer struct {
	layers []layer
	folder Folder
	values []Value
}

// walk adds the values below a trail. Of a named table it leaves out what is empty and was never set.
func (e *explainer) walk(trail []string, v reflect.Value, tag reflect.StructTag, named bool) {
	below := func(key string) []string { return append(slices.Clone(trail), key) }
	switch {
	case v.Kind() == reflect.Pointer:
		if !v.IsNil() {
			e.walk(trail, v.Elem(), tag, named)
		}
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if key := field.Tag.Get("mapstructure"); key != notASetting {
				e.walk(below(key), value, field.Tag, named)
			}
		}
	case v.Kind() == reflect.Map:
		for _, key := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) }) {
			e.walk(below(key.String()), v.MapIndex(key), tag, true)
		}
	case trail[0] == "permissions" && v.Kind() == reflect.Slice && v.Len() > 0:
		for _, l := range e.layers {
			for _, rule := range texts(l.at(trail)) {
				e.add(trail, shown(reflect.ValueOf(rule), tag), l.source(trail))
			}
		}
	default:
		if source := e.source(trail, v); source != Default || !named || !isEmpty(v) {
			e.add(trail, shown(v, tag), source)
		}
	}
}

func (e *explainer) add(trail []string, value any, source string) {
	e.values = append(e.values, Value{Key: strings.Join(trail, "."), Value: value, Source: source})
}

func (e *explainer) source(trail []string, v reflect.Value) string {
	if l := setter(e.layers, trail); l.source != nil {
		return l.source(trail)
	}
	if trail[0] == "mcp" && !isEmpty(v) {
		return e.folder.serverSource(trail[1])
	}
	return Default
}

func isEmpty(v reflect.Value) bool { return v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0 }

// at returns what the layer sets at a trail, or nil.
func (l layer) at(trail []string) any {
	var value any = l.table
	for _, key := range trail {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}
