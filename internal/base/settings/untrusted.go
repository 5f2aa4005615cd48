package settings

import (
	"fmt"
	"reflect"
	"strings"
)

// restrictions returns the deny and ask rules of a file that is not trusted. They grant nothing, and
// an edit of the file must not switch them off. What is wrong elsewhere in it does not matter yet.
func (f file) restrictions() (table map[string]any, flaws []error) {
	raw, err := f.decode()
	if err != nil {
		return nil, []error{fmt.Errorf("the rules of %w", err)}
	}
	lists := map[string]any{}
	for _, name := range []string{"ask", "deny"} {
		var sound []any
		for _, entry := range entriesAt(raw, "permissions", name) {
			_, bad := check([]string{"permissions", name}, entry, reflect.TypeFor[string](), `check:"rule"`)
			if bad != nil {
				flaws = append(flaws, fmt.Errorf("a rule of %w", f.errorf(f.lineOf(bad.trail), "%s", bad.message)))
			} else {
				sound = append(sound, entry)
			}
		}
		if len(sound) > 0 {
			lists[name] = sound
		}
	}
	return map[string]any{"permissions": lists}, flaws
}

// entriesAt follows keys in any case. A value that is no list counts as one entry.
func entriesAt(value any, trail ...string) (entries []any) {
	if len(trail) == 0 {
		if list, isList := value.([]any); isList || value == nil {
			return list
		}
		return []any{value}
	}
	table, _ := value.(map[string]any)
	for _, key := range sortedKeys(table) {
		if strings.EqualFold(key, trail[0]) {
			entries = append(entries, entriesAt(table[key], trail[1:]...)...)
		}
	}
	return entries
}
