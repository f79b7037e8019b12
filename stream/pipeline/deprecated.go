package pipeline

// A Console lets other goroutines steer a running [Camera] and look at it.
//
// Deprecated: Use [Monitor].
type Console struct{ Monitor }

func (c *Console) monitor() *Monitor {
	if c == nil {
		return nil
	}
	return &c.Monitor
}
