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
		result = q.list(unclear.Candidates, "candidate", "candidates")
		result.Text, result.Failed = err.Error()+":\n"+result.Text, true
		err = nil
	}
	switch {
	case errors.Is(err, language.ErrNoServer):
		result.summary = "no language server"
		err = fmt.Errorf("%w; use grep", err)
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("the language server took too long; try again later, or use grep")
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

func (q inquiry) symbols() (Result, error) {
	var places []lookup.Place
	var err error
	switch {
	case q.query.Path != "":
		places, err = q.Outline(q.asking, q.query.Path, q.query.Name)
	case q.query.Name != "":
		places, err = q.Search(q.asking, q.query.Name)
	default:
		err = errors.New("symbols needs a file as its path, or part of a name")
	}
	if err != nil {
		return Result{}, err
	}
	return q.list(places, "symbol", "symbols"), nil
}

// about answers a question about one symbol.
func (q inquiry) about(ctx context.Context, operation string) (Result, error) {
	symbol, err := q.Find(q.asking, q.query)
	switch {
	case err != nil:
		return Result{}, err
	case operation == "definition":
		return q.definition(ctx, symbol)
	case operation == "type":
		return q.typeOf(ctx, symbol)
	}
	places, err := q.References(q.asking, symbol)
	if err != nil {
		return Result{}, err
	}
	places, leftOut := q.sight.sift(places)
	result := q.list(places, "reference", "references")
	result.Note = paragraphs(result.Note, leftOut)
	return result, nil
}

// definition shows a line of a file that lies anywhere, so it passes the same gate as a read.
func (q inquiry) definition(ctx context.Context, symbol lookup.Symbol) (Result, error) {
	note, err := q.readDefinitions(ctx, symbol, func(string) bool { return true })
	if err != nil {
		return Result{Note: note}, err
	}
	result := q.list(symbol.Definitions, "definition", "definitions")
	if len(result.locations) == 1 {
		result.summary = fmt.Sprintf("%s:%d", result.locations[0].Path, result.locations[0].Line)
	}
	result.Note = paragraphs(result.Note, note)
	return result, nil
}

// typeOf asks only about a guarded file. A dependency's signatures are what any compiler's error would show.
func (q inquiry) typeOf(ctx context.Context, symbol lookup.Symbol) (Result, error) {
	text, err := q.Type(q.asking, symbol)
	if err != nil {
		return Result{}, err
	}
	note, err := q.readDefinitions(ctx, symbol, q.sight.Guards)
	if err != nil {
		return Result{Note: note}, err
	}
	if text == "" {
		return Result{summary: "no type", Note: "The language server has no type for this name."}, nil
	}
	for _, definition := range symbol.Definitions {
		content, _ := q.Text(definition.Path) // What cannot be read has no secrets to learn.
		text = q.masker(definition.Path, []byte(content)).Mask(text)
	}
	result := q.list([]lookup.Place{symbol.At}, "", "")
	result.Text += "\n" + clip(text, maxHover)
	result.summary, result.Note = cut.Headline(cut.FirstLine(text)), note
	return result, nil
}

// readDefinitions authorizes reading those files of a symbol's definitions that need it.
func (q inquiry) readDefinitions(ctx context.Context, symbol lookup.Symbol, needs func(string) bool) (string, error) {
	var notes, allowed []string
	for _, at := range symbol.Definitions {
		if at.IsFile() && !q.sight.Shows(at.Path) && !slices.Contains(allowed, at.Path) && needs(at.Path) {
			consent, err := q.authorizeRead(ctx, at.Path)
			if err != nil {
				return "", err
			}
			notes, allowed = append(notes, userNote(consent)), append(allowed, at.Path)
		}
	}
	return paragraphs(notes...), nil
}
