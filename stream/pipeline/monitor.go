package pipeline

import (
	"context"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/camera"
)

// Controls are what can be changed while a camera runs: its Settings, the examples that
// are Normal, and whether it is Paused.
type Controls camera.Controls

// A Reading is how a camera is doing: its State, its latest Score, and its counts.
type Reading camera.Reading

// A Monitor lets other goroutines steer a running [Camera] and look at it. The zero value
// is ready to use, and may serve one run after another.
type Monitor struct{ monitor camera.Monitor }

// Set takes the place of the camera's own controls, from its next frame on.
func (m *Monitor) Set(controls Controls) error { return m.monitor.Set(camera.Controls(controls)) }

// Read returns the latest reading. It never waits for the camera.
func (m *Monitor) Read() Reading { return Reading(m.monitor.Read()) }

// Shot returns the latest frame with its flagged blocks. It has no picture before the first,
// or if the camera gathers no evidence. After a pause in looking, it may wait some frames.
func (m *Monitor) Shot() capture.Shot {
	m.monitor.AwaitShot(context.Background())
	return m.monitor.Shot()
}

// Inspect calls look between two frames, if the camera has a detector. Look must be quick, and only read.
func (m *Monitor) Inspect(look func(*detect.Detector)) { m.monitor.Inspect(look) }
