package answers

import (
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

// Chosen returns the options that an answer picks, in their order.
func Chosen(approval state.Approval, answer state.Answer) (chosen []state.Option) {
	for _, option := range approval.Options {
		if option.ID == answer.OptionID || slices.Contains(answer.OptionIDs, option.ID) {
			chosen = append(chosen, option)
		}
	}
	return chosen
}

// Check tells why an answer does not fit an approval, or returns nil.
func Check(approval state.Approval, answer state.Answer) error {
	if approval.Kind != state.ApprovalQuestion {
		return checkOffered(approval, answer.OptionID)
	}
	for _, id := range answer.OptionIDs {
		if err := checkOffered(approval, id); err != nil {
			return err
		}
	}
	chosen := len(Chosen(approval, answer))
	switch {
	case answer.OptionID == state.OptionDeny:
		return nil
	case chosen > 1 && !approval.Multiple:
		return problem.InvalidParams.Errorf("this question takes one choice")
	case chosen == 0 && (answer.Text == "" || !approval.Freeform):
		return checkOffered(approval, answer.OptionID)
	}
	return nil
}

func checkOffered(approval state.Approval, optionID string) error {
	ids := make([]string, len(approval.Options))
	for i, option := range approval.Options {
		ids[i] = option.ID
	}
	switch {
	case slices.Contains(ids, optionID):
		return nil
	case approval.Freeform:
		return problem.InvalidParams.Errorf("%q is not an option here; give text, or one of %q", optionID, ids)
	}
	return problem.InvalidParams.Errorf("%q is not an option here; give one of %q", optionID, ids)
}
