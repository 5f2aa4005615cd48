package shell

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"agentls/internal/base/bug"
	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/session/boundary"
	"agentls/terminal"
)

const maxRunningJobs = 16

// Jobs are a session's.
type Jobs struct {
	// Go runs a job in the background, with a context that ends when the session closes.
	Go func(run func(ctx context.Context))
	// Ended is told of a job that ended by itself.
	Ended func(news string)

	all guarded.Value[[]*Job]
}

// Job is a command that runs beside the conversation, until it ends or is stopped.
type Job struct {
	// ID counts from 1 while the session is open.
	ID   int
	Line string

	output  terminal.Backlog
	lines   lines
	process atomic.Pointer[terminal.Process]
	program *boundary.Program // Nil unless it is confined.
	stopped context.Context
	stop    context.CancelFunc
	ended   chan struct{} // Closed once outcome and saved are set.
	outcome string
	saved   string
}

// StartJob starts a command in the background.
func (s *Shell) StartJob(launch Launch) (*Job, error) {
	launch.Detach()
	return s.addJob(launch, func(ctx context.Context, job *Job) (terminal.Result, error) {
		whole := s.Spill(terminal.MaxOutput)
		output := io.MultiWriter(&job.output, whole, &job.lines)
		command := terminal.Command{Line: job.Line, Whole: output, Box: launch.Box, Started: job.process.Store}
		result, err := s.Run(ctx, command)
		job.saved = whole.Finish()
		outlast(ctx, result.Left)
		return result, err
	})
}

// KeepAsJob makes a job of what a confined command has left running, which nothing else could stop.
func (s *Shell) KeepAsJob(launch Launch, left *terminal.Leftover) (*Job, error) {
	return s.addJob(launch, func(ctx context.Context, _ *Job) (terminal.Result, error) {
		outlast(ctx, left)
		return terminal.Result{}, nil
	})
}

// outlast waits for what a command has left running, and stops it when ctx ends.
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

func (s *Shell) addJob(launch Launch, run func(context.Context, *Job) (terminal.Result, error)) (*Job, error) {
	if err := s.Context.Err(); err != nil {
		return nil, err
	}
	job := &Job{Line: launch.Action.Target, program: launch.program, ended: make(chan struct{})}
	job.lines.grown = make(chan struct{}, 1)
	job.stopped, job.stop = context.WithCancel(context.Background())
	err := s.Jobs.all.Try(func(all *[]*Job) error {
		if len(running(*all)) >= maxRunningJobs {
			return fmt.Errorf("%d jobs run already; stop one first", maxRunningJobs)
		}
		*all = append(*all, job)
		job.ID = len(*all)
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.Jobs.Go(func(session context.Context) {
		defer close(job.ended)
		defer context.AfterFunc(session, job.stop)()
		var result terminal.Result
		err := bug.Catch("a job", func() (err error) {
			result, err = run(job.stopped, job)
			return err
		})
		s.Jobs.conclude(job, result, err)
	})
	return job, nil
}

func (j *Jobs) conclude(job *Job, result terminal.Result, err error) {
	switch {
	case job.stopped.Err() != nil:
		job.outcome = "stopped"
		return
	case err != nil:
		job.outcome = "failed: " + err.Error()
	default:
		job.outcome = fmt.Sprint("exit ", result.ExitCode)
	}
	j.Ended(fmt.Sprintf("Job %d has ended (%s): %s", job.ID, job.outcome, cut.Headline(job.Line)))
}

// All returns the jobs by id, also those that have ended.
func (j *Jobs) All() []*Job { return guarded.Get(&j.all, func(all *[]*Job) []*Job { return *all }) }

// Running returns those that have not.
func (j *Jobs) Running() []*Job { return running(j.All()) }

func running(all []*Job) []*Job {
	return slices.DeleteFunc(slices.Clone(all), func(job *Job) bool { return job.Outcome() != "" })
}

// Find returns a job by its id.
func (j *Jobs) Find(id int) (*Job, error) {
	all := j.All()
	if id < 1 || id > len(all) {
		return nil, problem.InvalidParams.Errorf("there is no job %d; it may have ended with an earlier server", id)
	}
	return all[id-1], nil
}

// Outcome tells in a few words how the job ended, or is "" while it runs.
func (j *Job) Outcome() string {
	select {
	case <-j.ended:
		return j.outcome
	default:
		return ""
	}
}

// Unconfined returns the job's process, or nil if it is in the sandbox or yet to start.
func (j *Job) Unconfined() *terminal.Process {
	if j.program != nil {
		return nil
	}
	return j.process.Load()
}

// Passed reports whether the job has ended with exit code 0.
func (j *Job) Passed() bool { return j.Outcome() == "exit 0" }

// Saved tells a model where the whole output of an ended job is, if that was long.
func (j *Job) Saved() string {
	if j.Outcome() == "" {
		return ""
	}
	return j.saved
}

// Await waits for the job's end, for so long at most. If until is not nil it also ends at a line that matches,
// and returns that. Lines count from the last match or the last call of Skip.
func (j *Job) Await(ctx context.Context, patience time.Duration, until func(string) bool) (line string, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for over := false; ; {
		if until != nil {
			if line, ok := j.lines.search(until); ok {
				return line, true
			}
		}
		if over {
			return "", false
		}
		select {
		case <-j.ended:
			over = true
		case <-ctx.Done():
			over = true
		case <-j.lines.grown:
		}
	}
}

// Skip keeps Await from finding the lines so far.
func (j *Job) Skip() { j.lines.forget() }

// Read returns the output since the last call, and what the sandbox has blocked meanwhile.
func (j *Job) Read() (output, blocked string) {
	output = j.output.Take()
	if j.program == nil {
		return output, ""
	}
	return output, j.program.Report(output, boundary.ByOutside)
}

// Stop ends the job and whatever it started.
func (j *Job) Stop() {
	j.stop()
	<-j.ended
}
