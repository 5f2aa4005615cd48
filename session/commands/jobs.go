package commands

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session/notice"
	"agentls/session/shell"
	"agentls/session/state"
)

func manageJobs(c call) (outcome, error) {
	if c.argument == "" {
		return listJobs(c.session.Jobs().All()), nil
	}
	number, stops := strings.CutPrefix(c.argument, "stop ")
	id, err := strconv.Atoi(strings.TrimSpace(number))
	if !stops || err != nil {
		return outcome{}, problem.InvalidParams.Errorf("use /jobs stop NUMBER; /jobs lists the numbers")
	}
	job, err := c.session.Jobs().Find(id)
	if err != nil {
		return outcome{}, err
	}
	job.Stop()
	c.session.Note(fmt.Sprintf("The user stopped job %d.", id))
	return say(fmt.Sprintf("Stopped job %d: %s", id, cut.Headline(job.Line))), nil
}

func listJobs(jobs []*shell.Job) outcome {
	if len(jobs) == 0 {
		return say("No background commands")
	}
	var rows [][]string
	for _, job := range jobs {
		rows = append(rows, []string{strconv.Itoa(job.ID), cmp.Or(job.Outcome(), "running"), cut.Headline(job.Line)})
	}
	return outcome{Notice: notice.Table(rows...)}
}

func jobChoices(c call) (all []state.Choice) {
	for _, job := range c.session.Jobs().Running() {
		all = append(all, choice(fmt.Sprint("stop ", job.ID), cut.Headline(job.Line)))
	}
	return matching(all, c.argument)
}
