package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"agentls/internal/base/cut"
	"agentls/session/language"
	"agentls/session/lookup"
	"agentls/session/policy"
	"agentls/session/state"
)

// Lookup is the name of the tool that asks language servers.
const Lookup = "lookup"

const (
	// lookupTimeout bounds all the questions of one call. A server may have to load its project first.
	lookupTimeout = 45 * time.Second
	maxCandidates = 20
	maxHover      = 4000
)

func lookupTool() Tool {
	return define[lookupArgs](Tool{
		Name: Lookup, Kind: state.ToolSearch,
		Description: "Ask a language server about a name such as Type.method, or rename it everywhere. " +
			"symbols outlines a path, or searches.",
		Schema: []byte(`{"type":"object","required":["operation"],"properties":{
			"operation":{"type":"string","enum":["definition","references","type","symbols","rename"]},
			"name":{"type":"string"},
			"path":{"type":"string"},
			"line":{"type":"integer"},
			"new_name":{"type":"string"}}}`),
	})
}

type lookupArgs struct {
	Operation, Name, Path string
	Line                  int
	NewName               string `json:"new_name"`
}

func (a lookupArgs) title(c Call) string {
	what := a.Operation + " of " + a.Name
	switch {
	case a.Operation == "rename":
		what = a.Name + " → " + a.NewName
	case a.Operation == "symbols" && a.Name != "":
		what = "symbols like " + a.Name
	case a.Name == "":
		what = a.Operation
	}
	return titleIn(c, cut.Headline(what), c.existing(a.Path))
}

func (a lookupArgs) check() error {
	switch {
	case !slices.Contains([]string{"definition", "references", "type", "symbols", "rename"}, a.Operation):
		return fmt.Errorf("there is no operation %q; use definition, references, type, symbols or rename", a.Operation)
	case a.Name == "" && a.Operation != "symbols":
		return errors.New(`the parameter "name" is missing`)
	case a.NewName == "" && a.Operation == "rename":
		return errors.New(`the parameter "new_name" is missing`)
	case a.NewName != "" && a.Operation != "rename":
		return errors.New(`"new_name" is only for the operation rename`)
	case a.Line < 0:
		return errors.New("line cannot be negative")
	}
	return nil
}

// inquiry is one call of lookup.
type inquiry struct {
	Call
	*lookup.Lookup
	sight *sight
	query lookup.Query
	// asking ends when the servers have had their time. A person's approval takes none of it.
	asking context.Context
}

func (a lookupArgs) run(ctx context.Context, c Call) (Result, error) {
	if err := a.check(); err != nil {
		return Result{}, err
	}
	scope, err := c.scope(ctx, c.existing(a.Path))
	if err != nil {
		return Result{}, err
	}
	q := inquiry{Call: c, sight: &sight{scope: scope}, query: lookup.Query{Name: a.Name, Line: a.Line}}
	if info, err := os.Stat(scope.path); err != nil || !info.IsDir() {
		q.query.Path = scope.path
	}
	q.Lookup = lookup.New(c.Turn.Files, c.Turn.Files.Languages(), q.sight)
	var stop context.CancelFunc
	q.asking, stop = context.WithTimeout(ctx, lookupTimeout)
	defer stop()

	var result Result
	switch a.Operation {
	case "symbols":
		result, err = q.symbols()
	case "rename":
		result, err = q.rename(ctx, a.NewName)
	default:
		result, err = q.about(ctx, a.Operation)
	}
	return q.conclude(result, err)
}

// conclude adds what the model must know to judge an answer.
func (q inquiry) conclude(result Result, err error) (Result, error) {
	if unclear, ok := errors.AsType[lookup.Unclear](err); ok {
		result = q.list(unclear.Candidates, maxCandidates, "candidate", "candidates")
		result.Text, result.Failed = err.Error()+":\n"+result.Text, true
		err = nil
	}
	switch {
	case errors.Is(err, language.ErrNoServer):
		result.summary = "no language server"
		err = fmt.Errorf("%w; use grep", err)
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New(cmp.Or(q.Partial(), "the language server took too long") + "; try again later, or use grep")
	case q.Partial() != "" && !q.query.Strict:
		result.summary = cmp.Or(result.summary, "nothing found") + ", partial"
		result.Note = paragraphs("This answer may be partial: "+q.Partial()+". Check it with grep.", result.Note)
	}
	// A hosted agent gets these texts as they are, and a server's may quote any file.
	result.Text, result.Note = q.Turn.Masks.Mask(result.Text), paragraphs(result.Note, q.sight.note)
	if err != nil && !errors.Is(err, policy.ErrDenied) {
		err = errors.New(q.Turn.Masks.Mask(err.Error()))
	}
	return result, err
}
