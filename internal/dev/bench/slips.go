//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"agentls/internal/base/cut"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/slips"
)

// slipLimit ends a program that hangs on a slip.
const slipLimit = 3 * time.Minute

// measureSlips plays every slip to every program that has a dialect, and prints the scores.
func (o options) measureSlips() error {
	all, err := slips.Load(o.slips)
	if err != nil {
		return err
	}
	var scores []slips.Score
	for _, p := range o.programs {
		if p.dialect == nil {
			continue
		}
		score, err := o.score(p, all)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		scores = append(scores, score)
	}
	fmt.Print(slips.Table(all, scores))
	return nil
}

// score keeps one home for a program, since some spend long on their first start, and renews the project.
func (o options) score(p program, all []slips.Slip) (slips.Score, error) {
	score := slips.Score{Outcomes: map[string]slips.Outcome{}}
	t, err := o.newTrial(p)
	if err != nil {
		return score, err
	}
	defer t.model.Close()
	score.Program = p.name + " " + t.version()
	project := t.site.path("project")
	for _, slip := range all {
		model := slip.Model(*p.dialect, project)
		if model == nil {
			score.Outcomes[slip.Name] = slips.Unsayable
			continue
		}
		t.script.Store(new(scripted.Script(model.Answer)))
		output, err := t.runHeadless(slip.Files)
		if err != nil {
			return score, fmt.Errorf("%s: %w", slip.Name, err)
		}
		outcome, evidence, err := model.Judge()
		if err != nil {
			return score, err
		}
		log.Printf("%-8s %-26s %-8s %q", p.name, slip.Name, outcome, cut.Head(evidence, 200))
		if slip.Control() && outcome != slips.Right {
			return score, fmt.Errorf("%s has no mistake, and yet failed:\n%s", slip.Name, output)
		}
		score.Outcomes[slip.Name] = outcome
		score.FirstRequest = cmp.Or(score.FirstRequest, model.FirstRequest())
	}
	return score, nil
}

// runHeadless has the program answer one prompt in a new project of these files, and returns what it printed.
func (t *trial) runHeadless(files map[string]string) ([]byte, error) {
	project := t.site.path("project")
	if err := errors.Join(os.RemoveAll(project), os.Mkdir(project, 0o700), writeFiles(project, files)); err != nil {
		return nil, err
	}
	defer t.stop()
	limit := time.AfterFunc(slipLimit, t.tree.stop)
	output, _ := t.command(append(t.program.headless, slips.Prompt)...).CombinedOutput() // reap takes the exit status.
	if !limit.Stop() {
		return nil, fmt.Errorf("it had not ended after %s:\n%s", slipLimit, output)
	}
	return output, nil
}
