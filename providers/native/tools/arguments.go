package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// arguments are a built-in tool's parameters, with what it does with them.
type arguments interface {
	title(Call) string
	run(context.Context, Call) (Result, error)
}

// define completes a tool whose arguments decode into A.
func define[A arguments](tool Tool) Tool {
	tool.Title = func(call Call) string {
		var args A
		_ = json.Unmarshal([]byte(call.Arguments), &args) // Run reports what is wrong.
		return args.title(call)
	}
	tool.Run = func(ctx context.Context, call Call) (Result, error) {
		var args A
		if err := decode(tool.Schema, call.Arguments, &args); err != nil {
			return Result{}, fmt.Errorf("%w; nothing was done", err)
		}
		return args.run(ctx, call)
	}
	return tool
}

// decode explains a mistake so that the model can mend it at the next try. An
// unknown parameter is one too: to ignore a "cwd" would run a command elsewhere.
func decode(rawSchema json.RawMessage, arguments string, into any) error {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	if err := json.Unmarshal(rawSchema, &schema); err != nil {
		return err
	}
	raw := []byte(cmp.Or(strings.TrimSpace(arguments), "{}"))
	var given map[string]json.RawMessage
	if err := json.Unmarshal(raw, &given); err != nil {
		return errors.New("the arguments are not one valid JSON object")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if schema.Properties[name] == nil {
			known := strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
			return fmt.Errorf("%q is not a parameter; the parameters are %s", name, known)
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil || string(given[name]) == "null" {
			return fmt.Errorf("the parameter %q is missing", name)
		}
	}
	err := json.Unmarshal(raw, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name := strings.ToLower(wrong.Field)
		return fmt.Errorf("the parameter %q needs %s, but got %s", name, jsonType(wrong.Type), wrong.Value)
	}
	return err
}

func jsonType(t reflect.Type) string {
	return cmp.Or(map[reflect.Kind]string{
		reflect.String: "a string", reflect.Bool: "true or false", reflect.Int: "a whole number",
		reflect.Float64: "a number", reflect.Slice: "an array",
	}[t.Kind()], "an object")
}
