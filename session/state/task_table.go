package state

import (
	"fmt"
	"path/filepath"
	"strings"
)

// TaskTable returns tasks as rows of text below a heading, for a client without a view of its own.
func TaskTable(tasks []Task) [][]string {
	if len(tasks) == 0 {
		return [][]string{{"Nothing runs, waits or has work to land"}}
	}
	rows := [][]string{{"ID", "STATE", "TITLE", "FOLDER", "AGENT", "LINES", "COST", "PORTS", "DOING"}}
	for _, task := range tasks {
		info := task.Session
		lines, cost := "-", "-"
		if task.Changed != (Lines{}) {
			lines = fmt.Sprintf("+%d -%d", task.Changed.Added, task.Changed.Removed)
		}
		if info.Usage.Cost > 0 {
			cost = fmt.Sprintf("$%.2f", max(info.Usage.Cost, 0.01))
		}
		ports := []string{"-"}
		for i, port := range info.Ports {
			ports = append(ports[:i], fmt.Sprint(":", port.Local))
		}
		rows = append(rows, []string{
			info.ID, string(task.State), info.Title, filepath.Base(info.ListedIn()), info.Agent,
			lines, cost, strings.Join(ports, " "), task.Doing,
		})
	}
	return rows
}
