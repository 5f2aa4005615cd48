package project

// Saved is a rule that the person allowed always.
type Saved struct {
	// Text is as it was saved for Folder, and Rule as the session needs it.
	Folder, Text, Rule string
}

// SavedRules returns the rules of each of the place's folders, which stored looks up.
func (p Place) SavedRules(stored func(folder string) ([]string, error)) (all []Saved, err error) {
	for _, folder := range p.Folders() {
		texts, err := stored(folder)
		if err != nil {
			return nil, err
		}
		for _, text := range texts {
			all = append(all, Saved{Folder: folder, Text: text, Rule: p.Grant(text, folder)})
		}
	}
	return all, nil
}
