package guarded

// Keys is a lock for each of any number of names. It keeps nothing of a name that is not locked.
type Keys struct {
	held Value[map[string]chan struct{}]
}

// Lock waits until nobody else has the name.
func (k *Keys) Lock(name string) (unlock func()) {
	released := make(chan struct{})
	for {
		other := Get(&k.held, func(held *map[string]chan struct{}) chan struct{} {
			if other, taken := (*held)[name]; taken {
				return other
			}
			if *held == nil {
				*held = map[string]chan struct{}{}
			}
			(*held)[name] = released
			return nil
		})
		if other == nil {
			break
		}
		<-other
	}
	return func() {
		k.held.With(func(held *map[string]chan struct{}) { delete(*held, name) })
		close(released)
	}
}
