package writer

import (
	"context"
	"sync"
)

// locks make writes of one file take turns, whichever sessions they come from.
type locks struct {
	mu   sync.Mutex
	held map[string]chan struct{} // By path. Each is closed when its write is done.
}

// lock takes all of the paths at once, so that two writes never wait for each other.
func (l *locks) lock(ctx context.Context, paths []string) (unlock func(), err error) {
	done := make(chan struct{})
	for ctx.Err() == nil {
		other := l.try(paths, done)
		if other == nil {
			return func() { l.unlock(paths, done) }, nil
		}
		select {
		case <-other:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (l *locks) try(paths []string, done chan struct{}) (other <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range paths {
		if other := l.held[path]; other != nil {
			return other
		}
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	for _, path := range paths {
		l.held[path] = done
	}
	return nil
}

func (l *locks) unlock(paths []string, done chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range paths {
		delete(l.held, path)
	}
	close(done)
}
