package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// promisesFile holds every fact that the schema has ever stated. Generating only adds
// to it, and a test fails when the schema no longer states one.
const promisesFile = "internal/dev/generate/promises.txt"

// facts returns what a program may rely on in a schema, one statement a line.
func facts(schema string) ([]string, error) {
	var root any
	err := json.Unmarshal([]byte(schema), &root)
	return factsAt("#", root), err
}

func factsAt(path string, node any) (found []string) {
	object, nested := node.(map[string]any)
	if !nested {
		return []string{fmt.Sprint(path, " = ", node)}
	}
	for key, value := range object {
		_, prose := value.(string)
		values, listed := value.([]any)
		switch {
		case prose && slices.Contains([]string{"description", "title", "$comment"}, key):
		case listed && key == "enum": // An enum may grow. What is required may not change.
			for _, allowed := range values {
				found = append(found, fmt.Sprint(path, " allows ", allowed))
			}
		default:
			found = append(found, factsAt(path+"/"+key, value)...)
		}
	}
	return found
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// withFacts adds facts to the text of promisesFile.
func withFacts(promised string, facts []string) string {
	all := append(lines(promised), facts...)
	slices.Sort(all)
	return strings.Join(slices.Compact(all), "\n") + "\n"
}
