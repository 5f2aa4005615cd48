package inline

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"reflect"
	"time"

	"agentls/session/config"
)

const (
	// The pause after a failure doubles with each further one.
	firstPause, maxPause = 2 * time.Second, time.Minute
	// maxIdle is less than the time after which a local server unloads a model.
	maxIdle = 4 * time.Minute
	// quiet is how long a fault that comes and goes is not told again.
	quiet = 10 * time.Minute
)

// Opener returns the model that completion.model names, ready to answer. The model lasts no longer than ctx.
type Opener func(ctx context.Context, config config.Config) (Model, error)

// Model fills a gap.
type Model interface {
	Fill(ctx context.Context, gap Gap) (Reply, error)
}

// Reply is a model's text as it came.
type Reply struct {
	Text string
	// Truncated tells that a limit ended it.
	Truncated bool
}

// Failure is a model's fault. Those with the same advice are told once.
type Failure struct {
	Cause, Advice string
	// Wait is the pause that the server asked for.
	Wait time.Duration
}

func (f *Failure) Error() string { return f.Cause + ". " + f.Advice }

// line is the way to a folder's model, and how it has fared.
type line struct {
	// settings are those that say which model it is and where.
	settings any
	model    Model
	used     time.Time

	pause   time.Duration
	resumes time.Time
	told    map[string]time.Time
}

// fill returns the model's suggestion, or false if it was not asked or gave no answer.
func (l *line) fill(ctx context.Context, c *Completer, rules *rules, request Request) (string, bool) {
	set := rules.config.Settings
	if settings := []any{set.Completion, set.Providers, rules.err == nil}; !reflect.DeepEqual(l.settings, settings) {
		*l = line{settings: settings, told: map[string]time.Time{}}
	}
	if time.Now().Before(l.resumes) {
		return "", false
	}
	if rules.err != nil {
		l.fail(c.host, rules.err)
		return "", false
	}
	gap, ok := gapAt(request, rules.masker)
	if !ok {
		return "", false
	}
	// No key ends this: a model that loads, or a keyring that asks, would start over at each.
	if err := l.open(c.life, c.host, rules.config); err != nil {
		l.fail(c.host, err)
		return "", false
	}
	reply, err := l.model.Fill(ctx, gap)
	if err != nil {
		if ctx.Err() == nil {
			l.fail(c.host, err)
		}
		return "", false
	}
	l.pause = 0
	maps.DeleteFunc(l.told, func(_ string, at time.Time) bool { return time.Since(at) > quiet })
	return gap.fit(reply), true
}

func (l *line) open(ctx context.Context, host Host, config config.Config) (err error) {
	if l.model == nil || time.Since(l.used) > maxIdle {
		l.model, err = host.Open(ctx, config)
	}
	l.used = time.Now()
	return err
}

// fail starts a pause. The model is opened anew after that, which also fetches a new key.
func (l *line) fail(host Host, err error) {
	slog.Debug("no inline completion", "cause", err)
	l.model, l.pause = nil, min(max(2*l.pause, firstPause), maxPause)
	wait, topic := l.pause, err.Error()
	if failure, ok := errors.AsType[*Failure](err); ok {
		wait, topic = max(wait, failure.Wait), failure.Advice
	}
	l.resumes = time.Now().Add(wait)
	if _, told := l.told[topic]; !told {
		l.told[topic] = time.Now()
		host.Warn("No inline completion: " + err.Error())
	}
}
