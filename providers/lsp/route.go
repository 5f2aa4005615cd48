package lsp

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"agentls/internal/base/repo"
	"agentls/session/workspace"
)

// task is the files that one server is to check.
type task struct {
	launch launch
	paths  []string
}

// divide gives each file to its server, or tells why it has none. With no files, each server that runs here has a task.
// served are the files whose server is barred.
func (s source) divide(paths []string) (tasks []task, unchecked map[string]string, served []string) {
	unchecked = map[string]string{}
	for _, path := range paths {
		l, err := s.launchFor(path)
		switch {
		case err != nil:
			unchecked[path] = err.Error()
			if _, is := errors.AsType[barred](err); is {
				served = append(served, path)
			}
		case !workspace.Holds(l.root, path):
			unchecked[path] = errOutside.Error()
		case !l.checks(path):
			unchecked[path] = l.name + " ignores files with such a path"
		default:
			same := func(t task) bool { return t.launch.name == l.name && t.launch.root == l.root }
			i := slices.IndexFunc(tasks, same)
			if i < 0 {
				i, tasks = len(tasks), append(tasks, task{launch: l})
			}
			tasks[i].paths = append(tasks[i].paths, path)
		}
	}
	if len(paths) == 0 {
		tasks = s.running()
	}
	return tasks, unchecked, served
}

// running returns a task for each server that runs as this turn would start it.
func (s source) running() (tasks []task) {
	for _, other := range s.pool.launches() {
		if !workspace.Holds(s.files.Root(), other.root) && !workspace.Holds(other.root, s.files.Root()) {
			continue
		}
		for _, k := range kinds(s.cfg.Settings) {
			if k.name != other.name {
				continue
			}
			if l, err := prepare(k, s.cfg, s.gate.Trusted); err == nil {
				l.root, l.setup = other.root, s.gate.Setup()
				if l.key() == other.key() {
					tasks = append(tasks, task{launch: l})
				}
			}
		}
	}
	return tasks
}

var errOutside = errors.New("it lies outside this folder's project")

// barred tells why a server that the person wants cannot run. Unlike the lack of one, that is news after an edit.
type barred struct{ error }

// launchFor returns the first server that can run for a file. One from outside, such as a library's, goes to
// the server of the session's folder.
func (s source) launchFor(path string) (launch, error) {
	work := s.files.Root()
	top := repo.Top(work)
	dir := filepath.Dir(path)
	if !workspace.Holds(top, path) {
		dir = work
	}
	var why error
	for _, k := range kinds(s.cfg.Settings) {
		if !matches(k.files, top, path) {
			continue
		}
		l, err := prepare(k, s.cfg, s.gate.Trusted)
		if err != nil {
			if isWanted(k, s.cfg, err) {
				err = barred{err}
			}
			why = cmp.Or(why, err)
			continue
		}
		if l.root = k.projectOf(dir, work, workspace.RealPath(s.cfg.Env.Home())); l.root == "" {
			return l, errors.New("it lies in no project's folder")
		}
		l.setup = s.gate.Setup()
		return l, nil
	}
	return launch{}, cmp.Or(why, errors.New("no server is set up for such a file; [language_servers.NAME] adds one"))
}

// checks tells whether the server finds the errors in a file.
func (l launch) checks(path string) bool {
	name, inside := workspace.Within(l.root, path)
	return inside && (l.ignores == nil || !l.ignores(name))
}
