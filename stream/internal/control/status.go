package control

import (
	"cmp"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

// starting is the state of a camera that has not yet sent a status message.
const starting = "starting"

// A Status is a camera as it stands.
type Status struct {
	Camera string `json:"camera"`
	// Worker names the one that has it, in a fleet.
	Worker string `json:"worker,omitempty"`
	State  string `json:"state"`
	Detail string `json:"detail,omitempty"`
	// Progress is that of the warm-up, from 0 to 1.
	Progress float64 `json:"progress"`
	// HistorySeconds is how much footage of its present view it has learned from.
	HistorySeconds int64 `json:"history_seconds"`
	// Score is the latest frame's. The threshold is 1.
	Score float32 `json:"score"`
	// Alerting says that an event is open.
	Alerting bool `json:"alerting"`
	// MutedRepeats counts those of something anchored, which raised no event.
	MutedRepeats int64 `json:"muted_repeats"`
	// Width and Height are those of the source.
	Width  int `json:"width"`
	Height int `json:"height"`

	Paused      bool             `json:"paused"`
	Sensitivity float64          `json:"sensitivity"`
	Ignore      []detect.Polygon `json:"ignore"`
	Zones       []detect.Zone    `json:"zones"`
	// Overridden says that one of those three is not as configured.
	Overridden bool   `json:"overridden"`
	Normal     []Mark `json:"normal"`
}

// A Mark is an event that was marked normal.
type Mark struct {
	EventID   string    `json:"event_id"`
	StartedAt time.Time `json:"started_at"`
	Reason    string    `json:"reason"`
	// Excuses says in a sentence what no longer alerts. It is worked out, not stored.
	Excuses string `json:"excuses,omitempty"`
}

// Flowing reports whether the camera is sending frames.
func (s Status) Flowing() bool { return s.State != starting && s.State != alert.Offline }

func (c *camera) status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	r, settings := c.console.Read(), c.controls.Settings
	s := Status{
		Camera: c.id, Worker: c.worker, State: cmp.Or(r.State, starting), Detail: r.Detail, Progress: r.Progress,
		HistorySeconds: int64(r.History / time.Second), Score: r.Score, Alerting: r.Alerting, MutedRepeats: r.Muted,
		Width: r.Size.X, Height: r.Size.Y,
		Paused: c.controls.Paused, Sensitivity: settings.Sensitivity, Overridden: c.choices.overriding(),
		Ignore: append([]detect.Polygon{}, settings.Ignore...), Zones: append([]detect.Zone{}, settings.Zones...), Normal: []Mark{},
	}
	if s.Paused {
		s.State = alert.Paused // the camera may not have noticed yet
	}
	for i, m := range c.choices.Normal {
		m.Excuses = c.controls.Normal[i].Excuses()
		s.Normal = append(s.Normal, m.Mark)
	}
	return s
}

// absent is the status of a camera that is not running.
func absent(id, worker, cause string) Status {
	return Status{Camera: id, Worker: worker, State: alert.Offline, Detail: cause, Ignore: []detect.Polygon{}, Zones: []detect.Zone{}, Normal: []Mark{}}
}
