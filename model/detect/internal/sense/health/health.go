// Package health tells when a picture says more about the camera than about the scene.
package health

import (
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
)

const blockPixels = core.BlockSide * core.BlockSide

// A Fault is what is wrong with a camera. Package detect describes each.
type Fault string

// The faults. The zero value is none.
const (
	Covered Fault = "covered"
	Frozen  Fault = "frozen"
	Moved   Fault = "moved"
	Corrupt Fault = "corrupt"
)

const (
	// coveredAfter leaves a camera time to adjust when the lights go off.
	coveredAfter = 10 * time.Second
	// Another view is believed once it has held steady for movedAfter. One that does
	// not, such as someone close to the lens, is believed after movedAtLatest.
	movedAfter, movedAtLatest = 10 * time.Second, 2 * time.Minute
	// stillFor is how long a still picture may go without being analysed.
	stillFor = time.Second
	// One frame counts for longestTick of those times at most, so a slow camera needs as many
	// pictures to be sure as a brisk one.
	longestTick = 1500 * time.Millisecond
)

// A Verdict says what to do with a frame.
type Verdict int

// The verdicts.
const (
	Usable Verdict = iota
	// Still is usable, and so like the last usable picture that it need not be analysed.
	Still
	// Repeated is the last picture again, so its result stands.
	Repeated
	Unusable
	// OtherView ends the wait for the learned view to come back.
	OtherView
)

// A condition times something that must hold without a break.
type condition struct {
	since   time.Duration
	holding bool
}

// lasted returns how long the condition has held, or −1 if it does not.
func (c *condition) lasted(holds bool, now time.Duration) time.Duration {
	if !holds || !c.holding {
		c.since, c.holding = now, holds
	}
	if !holds {
		return -1
	}
	return now - c.since
}

// A Monitor checks the frames of one stream.
type Monitor struct {
	grid    core.Grid
	ignored []bool
	// Fault is that of the latest frame.
	Fault Fault
	// Dark says that it has been too dark to see anyone for some seconds.
	Dark bool

	view view
	// anchor is the signature of an unfamiliar picture, which later ones are held against.
	anchor Signature
	// previous is the last picture that was neither still nor stopped.
	previous []uint8
	change   difference

	recent
}

// recent is what the latest frames have shown.
type recent struct {
	// ticks is the time by which blank, foreign and steady go, as of the frame at last, which came after gap.
	ticks, last, gap       time.Duration
	blank, foreign, steady condition
	freeze                 freeze
	// still times the frames since the last that was analysed.
	still  condition
	damage damage
	// lost times the loss of the view, and dim a want of light.
	lost, dim condition
}

// New returns a monitor that knows no view. It reads ignored afresh for each frame.
func New(grid core.Grid, ignored []bool) *Monitor {
	pixels := grid.Cells() * blockPixels
	return &Monitor{
		grid: grid, ignored: ignored, view: newView(grid, ignored), anchor: newSignature(grid),
		previous: make([]uint8, pixels), change: difference{grid, make([]int32, grid.Cells())},
	}
}

// Reset makes the next frame the first.
func (m *Monitor) Reset() {
	m.recent = recent{}
	m.Fault, m.Dark = "", false
	clear(m.previous)
}

// Movement is how much moved in the frame before.
type Movement int

// The amounts of movement.
const (
	None Movement = iota
	Some
	Much
)

// Check judges a frame. Damaged says that the decoder complained of it.
func (m *Monitor) Check(pix []uint8, now time.Duration, damaged bool, before Movement) Verdict {
	m.Fault = ""
	if m.Masked() {
		m.Fault, m.Dark, m.recent = Covered, false, recent{}
		return Unusable
	}
	if m.damage.isHeavy(damaged, now) {
		m.Fault, m.still = Corrupt, condition{}
		return Unusable
	}

	m.gap, m.last = (now - m.last).Abs(), now
	m.ticks += min(m.gap, longestTick)
	m.change.measure(pix, m.previous, m.ignored)
	if m.still.holding && before == None && m.change.largest() < quietChange && (now-m.still.since).Abs() < stillFor {
		m.freeze.repeats(m.change, now)
		return Still
	}
	verdict := m.judge(pix, now, before)
	if !m.freeze.stopped.holding {
		copy(m.previous, pix)
	}
	m.still = condition{since: now, holding: verdict == Usable}
	return verdict
}

func (m *Monitor) judge(pix []uint8, now time.Duration, before Movement) (verdict Verdict) {
	sight := m.view.look(pix, now)
	m.checkSight()
	if blank := m.blank.lasted(sight == nothing, m.ticks); blank >= 0 {
		if blank >= coveredAfter {
			m.Fault = Covered
		}
		return Unusable
	}
	verdict, m.Fault = m.freeze.check(m.change, now, before)
	switch {
	case verdict != Usable:
		return verdict
	case sight == somethingElse:
		return m.judgeUnfamiliar(m.ticks)
	}
	m.foreign, m.steady = condition{}, condition{}
	if !m.lost.holding || m.ticks-m.lost.since >= blindedUntil {
		m.view.learn(pix, now)
	}
	return Usable
}

// judgeUnfamiliar waits to see whether a picture is of another view. If that stays
// in doubt, something is before the lens, and it is judged as part of this one.
func (m *Monitor) judgeUnfamiliar(now time.Duration) Verdict {
	if !m.steady.holding || !m.view.latest.steadySince(m.grid, m.anchor) {
		copy(m.anchor, m.view.latest)
		m.steady = condition{}
	}
	foreign, steady := m.foreign.lasted(true, now), m.steady.lasted(true, now)
	switch {
	case steady >= movedAfter || foreign >= movedAtLatest:
		m.Fault = Moved
		return OtherView
	case foreign >= 2*movedAfter:
		return Usable
	}
	return Unusable
}

// Unfamiliar reports whether the latest frame was not of the learned view.
func (m *Monitor) Unfamiliar() bool { return m.foreign.holding }

// Masked reports whether every block is ignored.
func (m *Monitor) Masked() bool { return !slices.Contains(m.ignored, false) }
