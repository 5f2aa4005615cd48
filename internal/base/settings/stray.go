package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/spelling"
)

// Strays tells of the files and variables that look meant as settings, but whose names keep them from being read.
func Strays(env environ.Env, dir string) []string {
	notes := strayFiles(env.ConfigDir())
	for _, folder := range PlaceOf(env, dir).Folders() {
		notes = append(notes, strayFiles(filepath.Join(folder, folderName))...)
	}
	return append(notes, strayVariables(env)...)
}

func strayFiles(dir string) (notes []string) {
	if f, err := readFile(dir); f.path != "" || err != nil { // Beside the real one, they are backups.
		return nil
	}
	entries, _ := os.ReadDir(dir)
	likely := regexp.MustCompile(`(?i)^(config|settings)($|\.)|\.(toml|ya?ml|jsonc?)($|\.)`)
	for _, entry := range entries {
		if !entry.IsDir() && likely.MatchString(entry.Name()) {
			notes = append(notes, filepath.Join(dir, entry.Name())+" is not read; name it config.toml, config.yaml or config.json")
		}
	}
	return notes
}

func strayVariables(env environ.Env) (notes []string) {
	known := variableKeys("", reflect.TypeFor[Settings]())
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		key, ours := strings.CutPrefix(strings.ToUpper(name), variablePrefix)
		if !ours {
			continue
		}
		if nearest := spelling.Nearest(key, known); nearest != "" {
			if meant := variableName([]string{nearest}); env.Get(meant) != env.Get(name) {
				notes = append(notes, fmt.Sprintf("the variable %s is not read; did you mean %s?", name, meant))
			}
		}
	}
	return notes
}

// variableKeys lists the variables of a table, in lower case and without their prefix.
func variableKeys(above string, t reflect.Type) (keys []string) {
	for field := range t.Fields() {
		switch key := above + field.Tag.Get("mapstructure"); field.Type.Kind() {
		case reflect.Struct:
			keys = append(keys, variableKeys(key+"_", field.Type)...)
		case reflect.Map:
		default:
			keys = append(keys, key)
		}
	}
	return keys
}
