package shell

func (c *child) start() error { return c.pty.Start(c.cmd) }

// letGather does nothing: a console gathers output by itself.
func letGather(int) {}

// signalHangUp closes the console, which tells its programs to end.
func (c *child) signalHangUp() { go c.close() }
