package language

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
)

// Sources is several sources as one. The first that has a server for a file answers for it,
// so that a later one starts nothing that already runs.
type Sources []Source

// Ask implements Source.
func (sources Sources) Ask(ctx context.Context, question Question) (answer Answer, err error) {
	err = ErrNoServer
	for _, source := range sources {
		if answer, err = source.Ask(ctx, question); !errors.Is(err, ErrNoServer) {
			break
		}
	}
	return answer, err
}

// Diagnose implements Source. A source that fails makes the report partial.
func (sources Sources) Diagnose(ctx context.Context, paths []string) (Report, error) {
	all := Report{Whole: map[string]string{}, Unchecked: map[string]string{}}
	left := slices.Clone(paths)
	for _, source := range sources {
		report, err := source.Diagnose(ctx, left)
		if err != nil {
			report.Partial = err.Error()
		}
		for _, d := range report.Diagnostics {
			if !slices.Contains(all.Checked, d.Path) {
				all.Diagnostics = append(all.Diagnostics, d)
			}
		}
		all.Checked = append(all.Checked, report.Checked...)
		maps.Copy(all.Whole, report.Whole)
		maps.Copy(all.Unchecked, report.Unchecked)
		all.Partial = cmp.Or(all.Partial, report.Partial)
		all.Served = append(all.Served, report.Served...)
		left = slices.DeleteFunc(left, func(path string) bool {
			return slices.Contains(report.Checked, path) || slices.Contains(report.Served, path)
		})
		if len(paths) > 0 && len(left) == 0 {
			break
		}
	}
	return all, nil
}
