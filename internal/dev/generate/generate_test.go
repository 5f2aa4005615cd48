package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const repo = "../../.."

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(repo)
	require.NoError(t, err)
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(repo, name))
		require.NoError(t, err)
		if string(got) != want {
			t.Errorf("%s is out of date; run `make generate`", name)
		}
	}
}

func broken(t *testing.T, promised []string, schema string) []string {
	t.Helper()
	stated, err := facts(schema)
	require.NoError(t, err)
	return slices.DeleteFunc(slices.Clone(promised), func(fact string) bool { return slices.Contains(stated, fact) })
}

func TestTheWireKeepsItsPromises(t *testing.T) {
	files, err := generate(repo)
	require.NoError(t, err)
	assert.Empty(t, broken(t, lines(files[promisesFile]), files["docs/protocol.schema.json"]),
		"released clients rely on these; add optional fields instead of changing or removing any")
}

func TestOnlyAdditionsAndWordingKeepAPromise(t *testing.T) {
	const schema = `{"description": "old", "required": ["a"], "properties": {"a": {"enum": ["x", "y"]}, "title": {"type": "string"}}}`
	promised, err := facts(schema)
	require.NoError(t, err)
	for _, test := range []struct{ from, to, broken string }{
		{`"old"`, `"new"`, ""},
		{`"y"`, `"y", "z"`, ""},
		{`"title":`, `"b": {"type": "integer"}, "title":`, ""},
		{`, "y"`, ``, "#/properties/a allows y"},
		{`["a"]`, `["a", "title"]`, "#/required = [a]"},
		{`"string"`, `"integer"`, "#/properties/title/type = string"},
		{`"title"`, `"name"`, "#/properties/title/type = string"},
	} {
		assert.Equal(t, test.broken, strings.Join(broken(t, promised, strings.Replace(schema, test.from, test.to, 1)), "; "))
	}
}

func TestSchemaJudgesParams(t *testing.T) {
	files, err := generate(repo)
	require.NoError(t, err)
	for _, test := range []struct{ definition, value, fault string }{
		{"SendParams", `{"sessionId": "s", "text": "hi", "attachments": [{"kind": "file", "path": "a"}]}`, ""},
		{"SendParams", `{"sessionId": "s"}`, "required"},
		{"SendParams", `{"sessionId": "s", "text": "hi", "delivery": "later"}`, "enum"},
		{"SendParams", `{"sessionId": "s", "text": "hi", "draftSeq": 1.5}`, "integer"},
		{"RespondParams", `{"sessionId": "s", "approvalId": "a", "hunks": [0]}`, ""},
		{"RespondParams", `{"sessionId": "s", "approvalId": "a", "hunks": ["0"]}`, "integer"},
	} {
		var schema jsonschema.Schema
		require.NoError(t, json.Unmarshal([]byte(files["docs/protocol.schema.json"]), &schema))
		schema.Ref = "#/$defs/" + test.definition
		resolved, err := schema.Resolve(nil)
		require.NoError(t, err)
		var value any
		require.NoError(t, json.Unmarshal([]byte(test.value), &value))
		if err := resolved.Validate(value); test.fault == "" {
			assert.NoError(t, err, test.value)
		} else {
			assert.ErrorContains(t, err, test.fault, test.value)
		}
	}
}

func TestWhatHasNoWireFormIsRefused(t *testing.T) {
	dir := t.TempDir()
	code := "package state\ntype T struct {\nA map[int]int `json:\"a\"`\nB int\n}\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "t.go"), []byte(code), 0o600))
	_, err := parse(dir)
	assert.ErrorContains(t, err, "t.go:3:3: map[int]int has no form on the wire")
	assert.ErrorContains(t, err, "t.go:4:1: B needs a json tag")
}
