package pipeline

import (
	"image"
	"maps"
	"sync"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// Controls are what can be changed while a camera runs.
type Controls struct {
	Settings detect.Settings
	// Normal holds the events that were marked normal.
	Normal []*detect.Example
	// Paused keeps the pictures coming, but neither judges nor learns from them.
	Paused bool
}

// A Reading is how a camera is doing.
type Reading struct {
	// State and Detail are those of its latest status message, if any.
	State, Detail string
	// Progress is that of the warm-up, from 0 to 1.
	Progress float64
	// History is how much footage of its present view it has learned from.
	History time.Duration
	// These are of the latest frame. Lag is from its arrival to its verdict.
	Score float32
	Size  image.Point
	Lag   time.Duration
	// Alerting says that an event is open.
	Alerting bool

	// These count from the console's start. Spent is by stage: those of package
	// detect, between "decode" and "publish".
	Frames, Dropped, Refits, Events int64
	Spent                           map[string]time.Duration
	// Muted counts the repeats that raised no event.
	Muted int64
}

// A Console lets other goroutines steer a running [Camera] and look at it. No
// call holds the camera up for longer than it takes to copy a picture. The zero
// value is ready to use, and may serve one run after another.
type Console struct {
	// mu is also held by the camera while it works on a frame.
	mu       sync.Mutex
	controls *Controls
	reading  Reading
	shot     capture.Shot
	detector *detect.Detector
}

// Set takes the place of the camera's own controls, from its next frame on.
func (c *Console) Set(controls Controls) error {
	if err := controls.Settings.Validate(); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.controls = &controls
	return nil
}

// Read returns the latest reading.
func (c *Console) Read() Reading {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.reading
	r.Spent = maps.Clone(r.Spent)
	return r
}

// Shot returns the latest frame with its flagged blocks. It has no picture before
// the first, or if the camera gathers no evidence.
func (c *Console) Shot() capture.Shot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shot
}

// Inspect calls look between two frames, if the camera has a detector yet. Look
// must be quick, and only read.
func (c *Console) Inspect(look func(*detect.Detector)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.detector != nil {
		look(c.detector)
	}
}

// A stopwatch adds up the time of each stage.
type stopwatch struct {
	spent map[string]time.Duration
	last  time.Time
}

func (s *stopwatch) lap(stage detect.Stage) {
	now := time.Now()
	s.spent[string(stage)] += now.Sub(s.last)
	s.last = now
}
