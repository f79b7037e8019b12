package camera

import (
	"errors"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
)

// gather keeps a message for the next call of publish.
func (c *Camera) gather(m alert.Message) error {
	if c.options.Label != nil {
		c.options.Label(m)
	}
	if a := m.Anomaly; a != nil {
		a.WalkTest = c.controller.IsInWalkTest(a.StartedAt)
		a.Muted = !a.WalkTest && c.controller.Mutes(*a)
	}
	c.unsent = append(c.unsent, m)
	return nil
}

// publish shows the reading, and only then sends the gathered messages. So whoever is told
// of a change, and asks for the camera's status, finds the change in it.
func (c *Camera) publish() (err error) {
	c.monitor.show(c.reading)
	if len(c.unsent) == 0 {
		return nil
	}
	c.stageEnds = time.Now()
	for _, m := range c.unsent {
		err = errors.Join(err, c.options.Sink(m))
	}
	c.unsent = nil
	c.endStage("publish")
	return err
}
