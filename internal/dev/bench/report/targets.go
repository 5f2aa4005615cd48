package report

import "fmt"

// measure is one figure of one scenario.
type measure struct {
	label, scenario string
	figure          Figure
}

// everywhere stands for the sum over all scenarios that gave the figure.
const everywhere = ""

func (m measure) of(p Program) (value float64, ok bool) {
	for scenario, outcome := range p.Outcomes {
		if part, has := outcome.Figures[m.figure]; has && (m.scenario == scenario || m.scenario == everywhere) {
			value, ok = value+part, true
		}
	}
	return value, ok
}

func (m measure) text(p Program) string {
	if value, ok := m.of(p); ok {
		return number(value)
	}
	return p.Outcomes[m.scenario].absence()
}

// goal says how much of a measure agentls may have.
type goal struct {
	label string
	// base is the figure that ours is compared with, if the run has it.
	base  func(Run, measure) (float64, bool)
	limit func(base float64) float64
}

type target struct {
	measure
	goal goal
}

func targets() []target {
	nearIdle := goal{"1.25 × own idle, or +0.3", ownIdle,
		func(idle float64) float64 { return max(1.25*idle, idle+0.3) }}
	none := goal{"0", func(Run, measure) (float64, bool) { return 0, true }, func(float64) float64 { return 0 }}
	ofCrush := goal{"2/3 of crush", func(r Run, m measure) (float64, bool) { return m.of(r.program(Crush)) },
		func(crush float64) float64 { return crush * 2 / 3 }}
	return []target{
		{measure{"key p95, idle (ms)", Idle, P95}, ofBest(2)},
		{measure{"key p95, after 80 calls (ms)", History80, P95}, ofBest(3)},
		{measure{"key p95, streaming (ms)", Stream, P95}, ofBest(4)},
		{measure{"key p95, after 800 calls (ms)", History800, P95}, nearIdle},
		{measure{"key p95, approval waiting (ms)", Approval, P95}, nearIdle},
		{measure{"key p95, question waiting (ms)", Question, P95}, nearIdle},
		{measure{"dropped keys", everywhere, Dropped}, none},
		{measure{"CPU, streaming and typing (%)", Stream, CPU}, ofBest(4)},
		{measure{"CPU at rest (%)", Rest, CPU}, none},
		{measure{"wake-ups at rest (a second)", Rest, WakeUps}, none},
		{measure{"memory, streaming (MiB)", Stream, Memory}, ofCrush},
		{measure{"start until typing shows (ms)", Start, P50}, ofBest(3)},
		{measure{"tool step, calls 41-80 (ms)", Steps80, P50}, ofBest(2)},
		{measure{"tool step, calls 761-800 (ms)", Steps800, P50}, ofBest(2)},
	}
}

func ofBest(divisor float64) goal {
	label := fmt.Sprintf("1/%g of best peer", divisor)
	return goal{label, bestPeer, func(best float64) float64 { return best / divisor }}
}

func bestPeer(r Run, m measure) (best float64, found bool) {
	for _, p := range r.contestants() {
		if value, ok := m.of(p); ok && p.Name != Ours && (!found || value < best) {
			best, found = value, true
		}
	}
	return best, found
}

func ownIdle(r Run, m measure) (float64, bool) {
	m.scenario = Idle
	return m.of(r.program(Ours))
}

// judge returns our figure's ratio to the goal's base, and whether the target is met.
func (t target) judge(r Run) (ratio, verdict string) {
	ours, measured := t.of(r.program(Ours))
	base, comparable := t.goal.base(r, t.measure)
	switch {
	case r.program(Ours).Outcomes[t.scenario].Failed != "":
		return "", "**failed**"
	case !measured || !comparable:
		return "", "not judged"
	case base > 0:
		ratio = number(ours / base)
	}
	if over := ours - t.goal.limit(base); over > 0 {
		return ratio, "**missed** by " + number(over)
	}
	return ratio, "met"
}
