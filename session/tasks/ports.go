package tasks

import (
	"slices"

	"agentls/session/state"
	"agentls/terminal"
)

// addOwnPorts gives the rows the ports of their jobs outside the sandbox. Nothing announces those,
// so they are looked up for each list.
func (b *Board) addOwnPorts(rows []state.Task) {
	jobs := map[string][]Job{}
	b.state.With(func(s *board) {
		for id, e := range s.entries {
			jobs[id] = e.jobs
		}
	})
	var all []*terminal.Process
	of := make([][]*terminal.Process, len(rows))
	for i, row := range rows {
		for _, job := range jobs[row.Session.ID] {
			if process := job.Unconfined(); process != nil {
				of[i], all = append(of[i], process), append(all, process)
			}
		}
	}
	listening := terminal.Listening(all)
	for i := range rows {
		var own []int
		for _, process := range of[i] {
			own = append(own, listening[process]...)
		}
		slices.Sort(own)
		ports := slices.Clip(rows[i].Session.Ports) // The session's own list must stay as it is.
		for _, port := range slices.Compact(own) {
			ports = append(ports, state.Port{Inside: port, Local: port})
		}
		rows[i].Session.Ports = ports
	}
}
