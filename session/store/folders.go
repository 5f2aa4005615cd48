package store

// Rules implements session.Store.
func (s *Store) Rules(cwd string) ([]string, error) {
	return readAll(s, column[string], "SELECT rule FROM rules WHERE cwd = ? ORDER BY rule", cwd)
}

// AddRules implements session.Store.
func (s *Store) AddRules(cwd string, rules []string) error {
	return s.write(false, func(q *script) {
		for _, rule := range rules {
			q.exec("REPLACE INTO rules VALUES (?, ?)", cwd, rule)
		}
	})
}

// RemoveRule implements session.Store.
func (s *Store) RemoveRule(cwd, rule string) error {
	return s.write(true, func(q *script) { q.exec("DELETE FROM rules WHERE cwd = ? AND rule = ?", cwd, rule) })
}

// Trusted implements session.Store.
func (s *Store) Trusted(cwd string) (digest string, err error) {
	err = s.read(func(q *script) { digest, _ = value[string](q, "SELECT digest FROM trust WHERE cwd = ?", cwd) })
	return digest, err
}

// Trust implements session.Store.
func (s *Store) Trust(cwd, digest string) error {
	return s.write(false, func(q *script) { q.exec("REPLACE INTO trust VALUES (?, ?)", cwd, digest) })
}
