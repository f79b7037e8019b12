// Package sense turns a usable picture into one measured [Frame]. It judges nothing.
package sense

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/section"
	"github.com/oddcam/oddcam/model/detect/internal/sense/change"
	"github.com/oddcam/oddcam/model/detect/internal/sense/figure"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/detect/internal/sense/foreground"
	"github.com/oddcam/oddcam/model/detect/internal/sense/health"
	"github.com/oddcam/oddcam/model/detect/internal/sense/light"
)

// A Frame is a usable picture, with what was measured of it.
type Frame struct {
	// Pix is the picture, with any shake undone, and Background the empty scene.
	Pix, Background []uint8
	// Focus is how sharp the background is, up to 1.
	Focus float32
	// Foreground is how far each cell stands out from the background, in grey levels
	// beyond noise, as a mean over its pixels.
	Foreground []float32
	// Slow says that frames come too far apart for any to have observations.
	Slow bool
	// Patched says that a part of it may be left from a lost packet.
	Patched bool
	// Elapsed is the footage that the frame stands for.
	Elapsed time.Duration
	// Age is how long the view has been known. It counts the footage and, where the
	// clock shows them, the gaps in it.
	Age time.Duration
	// Clock is when the frame was filmed, in the camera's time zone, or zero.
	Clock time.Time
	// Observations are of the blocks that move, in the order of their cells.
	Observations []flow.Observation
	// Coarse holds those of the [foreground.Reduced] layer, in its own cells and pixels.
	Coarse []flow.Observation
	// Things are those that have come or gone, and are not yet part of the scene.
	Things []change.Thing
	// Figures are what may be intruders. They are looked for only while the camera is armed.
	Figures []figure.Figure
	// Stirring has the cells of those, and of whatever else is new.
	Stirring []image.Rectangle
}

// A Sensor measures the pictures of one view.
type Sensor struct {
	// Frame is the latest.
	Frame
	Separator *foreground.Separator

	grid    core.Grid
	ignored []bool
	// figures is nil unless the camera is armed, and guarded is the time of its latest picture.
	figures *figure.Watcher
	guarded time.Duration
	age     age
	changes *change.Watcher
	// flow measures the foreground, and coarseFlow the reduced copy of it, up to largeUntil.
	flow, coarseFlow *flow.Meter
	reduced          *foreground.Reduced
	largeUntil       time.Duration
	// focused is the view's age when Focus was measured.
	focused time.Duration
	// now is the time of the latest picture, which the next may follow on from if flowing.
	now            time.Duration
	flowing, still bool
}

// New returns a sensor that reads ignored afresh for each frame. Its tracker leaves so many
// directions unpenalised.
func New(grid core.Grid, ignored []bool, truncation int) (*Sensor, error) {
	separator, err := foreground.New(grid, ignored, truncation)
	reduced := foreground.NewReduced(grid)
	return &Sensor{
		Separator: separator, grid: grid, ignored: ignored, changes: change.New(grid, ignored),
		flow: flow.NewMeter(grid), reduced: reduced, coarseFlow: flow.NewMeter(reduced.Grid),
	}, err
}

// A Picture is what a sensor is given.
type Picture struct {
	Pix   []uint8
	Time  time.Duration
	Clock time.Time
	// Period is that of a [Pace].
	Period time.Duration
	// Still says that it is so like the last that nothing can have moved.
	Still          bool
	Armed, Patched bool
	// Stays has how long a thing must have stood at each cell, before it is told of.
	Stays []time.Duration
}

// Separate is the first half of a measurement. It reports whether the picture follows on
// from the last.
func (s *Sensor) Separate(p Picture) (follows bool, err error) {
	s.Slow, s.Elapsed, s.Clock = p.Period > 0, p.Time-s.now, p.Clock
	follows = s.flowing && s.Elapsed > 0 && s.Elapsed <= longestGap
	if !follows {
		s.Elapsed = max(p.Period, Interval)
	}
	s.still, s.Patched = p.Still && follows, p.Patched
	if s.still {
		s.Separator.Skip(p.Pix, s.Elapsed)
	} else {
		restarted, err := s.Separator.Separate(p.Pix, s.Elapsed)
		if err != nil {
			return false, err
		}
		follows = follows && !restarted
		if s.Separator.Slipped {
			s.changes.Break()
		}
	}
	if !follows {
		s.Interrupt()
	}
	s.now, s.flowing = p.Time, true
	s.age.advance(s.Elapsed, p.Clock)
	s.Age = s.age.Elapsed
	s.Pix, s.Background, s.Foreground = s.Separator.Pix, s.Separator.RecentBackground(), s.Separator.Contrast
	s.refocus()
	s.Things = s.changes.Watch(s.Pix, s.Elapsed, s.Age, s.Slow, p.Stays)
	s.findFigures(p)
	return follows, nil
}

// Glimpse finds only the figures, in a picture that is of no other use.
func (s *Sensor) Glimpse(p Picture) {
	s.Pix, s.Background = p.Pix, s.Separator.RecentBackground()
	s.Observations, s.Coarse, s.Things = nil, nil, nil
	s.findFigures(p)
}

func (s *Sensor) findFigures(p Picture) {
	if !p.Armed {
		s.figures, s.Figures, s.Stirring = nil, nil, nil
		return
	}
	elapsed := p.Time - s.guarded
	if s.figures == nil {
		s.figures, elapsed = figure.New(s.grid, s.ignored), 0
	}
	// A gap in video is no sign that the camera is slow.
	if elapsed <= 0 || elapsed > max(longestGap, 2*p.Period) {
		elapsed = max(p.Period, Interval)
	}
	s.Figures, s.guarded = s.figures.Watch(s.Pix, elapsed), p.Time
	s.Stirring = s.figures.AppendStirring(s.Stirring[:0])
	for _, f := range s.Figures {
		s.Stirring = append(s.Stirring, f.Cells)
	}
}

// LatestClock returns that of the latest frame to have one, in seconds since 1970.
func (s *Sensor) LatestClock() int64 { return s.age.Clock }

// refocus measures the background's focus now and then.
func (s *Sensor) refocus() {
	const period = 10 * time.Second
	if s.Focus == 0 || s.Age-s.focused >= period {
		s.Focus, s.focused = max(light.Focus(s.Background, s.grid.Size()), scalar.Negligible), s.Age
	}
}

// Measure is the second half. It reports whether the frame is complete, which the first of
// a run of video is not.
func (s *Sensor) Measure() (complete bool) {
	s.Observations, s.Coarse = nil, nil
	if s.Slow || s.still {
		return true
	}
	s.Observations, complete = s.flow.Measure(&s.Separator.Layer, s.now)
	s.measureCoarse()
	return complete
}

// measureCoarse measures the reduced foreground, while something large is about.
func (s *Sensor) measureCoarse() {
	const lingerFor = 500 * time.Millisecond
	if s.reduced.Wanted(&s.Separator.Layer) {
		s.largeUntil = s.now + lingerFor
	}
	if s.now >= s.largeUntil {
		s.coarseFlow.Reset()
		return
	}
	s.reduced.Load(&s.Separator.Layer)
	s.Coarse, _ = s.coarseFlow.Measure(&s.reduced.Layer, s.now)
}

// Movement says how much moved in the latest frame.
func (s *Sensor) Movement() health.Movement {
	switch {
	case s.flow.Idle():
		return health.None
	case s.flow.Busy():
		return health.Much
	}
	return health.Some
}

// Interrupt keeps the next picture's movement from being measured against the last.
func (s *Sensor) Interrupt() {
	s.flowing, s.largeUntil = false, 0
	s.flow.Reset()
	s.coarseFlow.Reset()
}

// Break says that the next picture may be of any time, so that whatever differs in it
// did not come or go before the camera's eyes.
func (s *Sensor) Break() {
	s.Interrupt()
	s.changes.Break()
}

// ForegroundSection is the name of the tracker's among the [Sensor.Parts].
const ForegroundSection = "foreground"

// Parts returns what the sensor learns, by the names of their sections.
func (s *Sensor) Parts() map[string]section.Part {
	return map[string]section.Part{"age": &s.age, ForegroundSection: s.Separator, "change": s.changes}
}
