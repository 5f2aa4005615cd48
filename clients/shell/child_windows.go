package shell

func (c *child) start() error { return c.pty.Start(c.cmd) }

// signalHangUp closes the console, which tells its programs to end.
func (c *child) signalHangUp() { go c.close() }
