package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentls/internal/base/bug"
	"agentls/internal/base/problem"
	"agentls/session/boundary"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/terminal"
)

const maxRunningJobs = 16

// Job is a command that runs beside the conversation, until it ends or the session closes.
type Job struct {
	// ID counts from 1 while the session is open.
	ID   int
	Line string

	output terminal.Backlog
	visit  *boundary.Visit // Nil unless it is confined.
	cancel context.CancelFunc
	ended  chan struct{} // Closed once outcome is set.
	// outcome tells how it ended, in a few words.
	outcome string
}

// StartJob starts a command in the background. Like RunCommand, it does not ask.
func (t *Turn) StartJob(line string, launch Launch) (*Job, error) {
	launch.Detach()
	return t.addJob(line, launch, func(ctx context.Context, job *Job) (terminal.Result, error) {
		result, err := t.RunCommand(ctx, terminal.Command{Line: line, Whole: &job.output, Box: launch.Box})
		outlast(ctx, result.Left)
		return result, err
	})
}

// KeepAsJob makes a job of what a confined command has left running, which nothing else could stop.
func (t *Turn) KeepAsJob(line string, launch Launch, left *terminal.Leftover) (*Job, error) {
	return t.addJob(line, launch, func(ctx context.Context, _ *Job) (terminal.Result, error) {
		outlast(ctx, left)
		return terminal.Result{}, nil
	})
}

func outlast(ctx context.Context, left *terminal.Leftover) {
	if left == nil {
		return
	}
	select {
	case <-left.Ended:
	case <-ctx.Done():
		left.Stop()
	}
}

func (t *Turn) addJob(line string, launch Launch, run func(context.Context, *Job) (terminal.Result, error)) (job *Job, err error) {
	err = context.Canceled
	t.root().update(func(s *Session) {
		if len(s.runningJobs()) >= maxRunningJobs {
			err = fmt.Errorf("%d jobs run already; stop one first", maxRunningJobs)
			return
		}
		ctx, cancel := context.WithCancel(s.ctx)
		job, err = &Job{ID: len(s.jobs) + 1, Line: line, visit: launch.visit, cancel: cancel, ended: make(chan struct{})}, nil
		s.jobs = append(s.jobs, job)
		s.work.Go(func() {
			var result terminal.Result
			err := bug.Catch("a job", func() (err error) {
				result, err = run(ctx, job)
				return err
			})
			s.contain(func() { s.endJob(ctx, job, result, err) })
		})
	})
	return job, err
}

// endJob takes the lock.
func (s *Session) endJob(ctx context.Context, job *Job, result terminal.Result, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer close(job.ended)
	switch {
	case ctx.Err() != nil:
		job.outcome = "stopped"
		return
	case err != nil:
		job.outcome = "failed: " + err.Error()
	default:
		job.outcome = fmt.Sprint("exit ", result.ExitCode)
	}
	if s.turn == nil {
		news := fmt.Sprintf("Job %d has ended (%s): %s", job.ID, job.outcome, headline(job.Line))
		s.notice("", state.ItemDone, news)
		s.note(news)
	}
}

// Job returns one of the session's jobs.
func (t *Turn) Job(id int) (*Job, error) { return t.root().session.job(id) }

// job takes the lock.
func (s *Session) job(id int) (*Job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id < 1 || id > len(s.jobs) {
		return nil, problem.InvalidParams.Errorf("there is no job %d; jobs end when their session closes", id)
	}
	return s.jobs[id-1], nil
}

func (s *Session) runningJobs() []*Job {
	return slices.DeleteFunc(slices.Clone(s.jobs), func(job *Job) bool { return job.Outcome() != "" })
}

// Outcome tells how the job ended, or is "" while it runs.
func (j *Job) Outcome() string {
	select {
	case <-j.ended:
		return j.outcome
	default:
		return ""
	}
}

// Await waits for the job's end, for so long at most.
func (j *Job) Await(ctx context.Context, patience time.Duration) {
	select {
	case <-j.ended:
	case <-ctx.Done():
	case <-time.After(patience):
	}
}

// Read returns the output since the last call, and what the sandbox has blocked meanwhile.
func (j *Job) Read() (output, blocked string) {
	if output = j.output.Take(); j.visit != nil {
		blocked = j.visit.Report(output, boundary.ByOutside)
	}
	return output, blocked
}

// Stop ends the job and whatever it started.
func (j *Job) Stop() {
	j.cancel()
	<-j.ended
}

// manageJobs is the command that lists and stops jobs.
func manageJobs(call commandCall) (outcome, error) {
	if call.argument == "" {
		return showing(call.describeJobs()), nil
	}
	number, ok := strings.CutPrefix(call.argument, "stop ")
	id, err := strconv.Atoi(strings.TrimSpace(number))
	if !ok || err != nil {
		return outcome{}, problem.InvalidParams.Errorf("use /jobs stop NUMBER; /jobs lists the numbers")
	}
	job, err := call.job(id)
	if err != nil {
		return outcome{}, err
	}
	job.Stop()
	call.mu.Lock()
	defer call.mu.Unlock()
	call.note(fmt.Sprintf("The user stopped job %d.", id))
	return outcome{notice: fmt.Sprintf("Stopped job %d: %s", id, headline(job.Line))}, nil
}

// describeJobs takes the lock.
func (s *Session) describeJobs() state.Item {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.jobs) == 0 {
		return notice.Text("No background commands")
	}
	var rows [][]string
	for _, job := range s.jobs {
		rows = append(rows, []string{strconv.Itoa(job.ID), cmp.Or(job.Outcome(), "running"), headline(job.Line)})
	}
	return notice.Table(rows...)
}

func jobChoices(_ context.Context, call commandCall) (choices []state.Choice) {
	call.mu.Lock()
	defer call.mu.Unlock()
	for _, job := range call.runningJobs() {
		text := fmt.Sprint("stop ", job.ID)
		choices = append(choices, state.Choice{Text: text, Label: text, Detail: headline(job.Line)})
	}
	return matching(choices, call.argument)
}
