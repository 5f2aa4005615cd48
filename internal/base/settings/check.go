package settings

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"agentls/internal/base/rule"
	"agentls/internal/base/spelling"
)

// fault is what is wrong with a layer.
type fault struct {
	// trail holds the keys that lead to the place.
	trail   []string
	message string
}

func faultAt(trail []string, format string, args ...any) *fault {
	return &fault{trail, fmt.Sprintf(format, args...)}
}

// check compares a decoded value with the field that it is for, and returns it with keys in lower case.
// viper would make "yes" a list and merge "Deny" with "deny", and its errors could not be given a line.
func check(trail []string, value any, t reflect.Type, tag reflect.StructTag) (any, *fault) {
	want := "a table of settings"
	switch t.Kind() {
	case reflect.Pointer:
		return check(trail, value, t.Elem(), tag)
	case reflect.Struct, reflect.Map:
		if table, ok := value.(map[string]any); ok {
			return checkTable(trail, table, t)
		}
	case reflect.Slice:
		if list, ok := value.([]any); ok {
			return checkList(trail, list, t.Elem(), tag)
		}
		want = `a list, such as ["one", "two"]`
		if t.Elem().Kind() == reflect.Struct {
			want = "a list of tables"
		}
	case reflect.String:
		if text, ok := value.(string); ok {
			return checkText(trail, text, tag)
		}
		want = "text in quotes"
	case reflect.Bool:
		if _, ok := value.(bool); ok {
			return value, nil
		}
		want = "true or false, without quotes"
	case reflect.Float64:
		if number, ok := value.(float64); ok && number >= 0 || isCount(value) {
			return value, nil
		}
		want = "a number that is not negative, without quotes"
	default:
		if isCount(value) {
			return value, nil
		}
		want = "a whole number that is not negative, without quotes"
	}
	return nil, faultAt(trail, "%s has the wrong type; make it %s", strings.Join(trail, "."), want)
}

func isCount(value any) bool {
	v := reflect.ValueOf(value)
	if v.CanFloat() {
		return v.Float() >= 0 && v.Float() < math.MaxInt64 && v.Float() == math.Trunc(v.Float())
	}
	return v.CanInt() && v.Int() >= 0
}

func checkTable(trail []string, table map[string]any, t reflect.Type) (map[string]any, *fault) {
	checked := map[string]any{}
	for _, key := range sortedKeys(table) {
		name := strings.ToLower(key)
		here := append(slices.Clone(trail), key)
		dotted := strings.Join(here, ".")
		field, ok := member(t, name)
		if !ok {
			return nil, faultAt(here, "unknown setting %q; %s", dotted, hint(name, t))
		}
		if _, twice := checked[name]; twice {
			return nil, faultAt(here, "%s is set twice, in different case; remove one", dotted)
		}
		if table[key] == nil { // YAML's "deny:" with every entry commented out
			if field.Tag.Get("blank") == "ambiguous" {
				return nil, faultAt(here, "%s has no value; give it one, or remove it to allow everything", dotted)
			}
			continue
		}
		var bad *fault
		if checked[name], bad = check(here, table[key], field.Type, field.Tag); bad != nil {
			return nil, bad
		}
	}
	for name, field := range fields(t) {
		if field.Tag.Get("required") != "" && checked[name] == nil {
			return nil, faultAt(trail, "an entry of %s has no %s; add it", strings.Join(trail, "."), name)
		}
	}
	return checked, nil
}

func checkList(trail []string, list []any, t reflect.Type, tag reflect.StructTag) (any, *fault) {
	checked := make([]any, len(list))
	for i, item := range list {
		var bad *fault
		if checked[i], bad = check(trail, item, t, tag); bad != nil {
			if text, ok := item.(string); ok && !strings.ContainsAny(text, `"\`) {
				bad.trail = append(slices.Clone(trail), text)
			}
			return nil, bad
		}
	}
	return checked, nil
}

// notASetting is the key of a field that Load fills in.
const notASetting = "-"

// fields returns a struct's fields by their keys.
func fields(t reflect.Type) map[string]reflect.StructField {
	byKey := map[string]reflect.StructField{}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			byKey[field.Tag.Get("mapstructure")] = field
		}
	}
	delete(byKey, notASetting)
	return byKey
}

func member(t reflect.Type, name string) (reflect.StructField, bool) {
	if t.Kind() == reflect.Map {
		return reflect.StructField{Type: t.Elem()}, true
	}
	field, ok := fields(t)[name]
	return field, ok
}

// hint returns the next step for a key that a table does not have.
func hint(name string, t reflect.Type) string {
	if _, ok := member(t, "api_key_env"); ok && name == "api_key" {
		return `keep the key in a variable, and name that in "api_key_env"`
	}
	// In TOML, a line added at the end of the file lands in the last table.
	if _, ok := member(schema, name); ok {
		return fmt.Sprintf("move %q to the top level, above every table", name)
	}
	return spelling.Hint(name, sortedKeys(fields(t)))
}

func checkText(trail []string, text string, tag reflect.StructTag) (any, *fault) {
	key := strings.Join(trail, ".")
	if choices := strings.Fields(tag.Get("oneof")); len(choices) > 0 {
		text = strings.TrimSpace(text)
		if !slices.Contains(choices, strings.ToLower(text)) {
			return nil, faultAt(trail, "unknown %s %q; %s", key, text, spelling.Hint(text, choices))
		}
		return strings.ToLower(text), nil
	}
	if err := checkForm(tag.Get("check"), text); err != nil {
		return nil, faultAt(trail, "%s: %v", key, err)
	}
	return text, nil
}

// checkForm quotes no value that could hold a secret.
func checkForm(form, text string) error {
	switch form {
	case "rule":
		return checkRule(text, rule.Parse)
	case "restriction":
		return checkRule(text, rule.ParseRestriction)
	case "agent":
		agents := BuiltinAgents()
		if name := strings.ToLower(text); !slices.Contains(agents, name) && !strings.HasPrefix(name, "custom:") {
			return fmt.Errorf("%q is unknown; %s", text, spelling.Hint(name, append(agents, "custom:NAME")))
		}
	case "fallback":
		return checkFallback(text)
	case "url":
		if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("not a web address; start it with http:// or https://")
		}
	case "variable":
		if strings.ContainsAny(text, "$-= ") {
			return errors.New("not the name of a variable; write the name alone, such as MY_API_KEY")
		}
	case "duration":
		if duration, err := time.ParseDuration(text); err != nil || duration < 0 {
			return fmt.Errorf(`%q is not a time; write it as "90s", "30m" or "1h30m"`, text)
		}
	case "folder":
		if !filepath.IsAbs(text) && !strings.HasPrefix(text, "~/") {
			return fmt.Errorf("%q is not a whole path; start it with / or ~/", text)
		}
	case "inside":
		return checkInside(text)
	case "glob":
		return checkGlob(text)
	case "header":
		if strings.Index(text, ":") < 1 || strings.ContainsAny(text, "\r\n") {
			return errors.New(`an entry is not a header; write it as "Name: value"`)
		}
	case "assignment":
		if strings.Index(text, "=") < 1 {
			return errors.New(`an entry is not a variable; write it as "NAME=value"`)
		}
	}
	return nil
}

func checkRule(text string, parse func(string) (rule.Rule, error)) error {
	parsed, err := parse(text)
	invisible := func(r rune) bool { return r != ' ' && unicode.In(r, unicode.Zs, unicode.Cf) }
	// To a shell such a character is part of a word, so a deny rule copied from a web page would never match.
	if parsed.Kind == rule.Shell && strings.ContainsFunc(parsed.Pattern, invisible) {
		return fmt.Errorf("the rule %+q has a no-break space or an invisible character; type it anew", text)
	}
	return err
}
