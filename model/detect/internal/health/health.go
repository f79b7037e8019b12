// Package health tells when a picture says more about the camera than about the scene.
package health

import (
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/section"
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
	coveredAfter = 2 * time.Second
	movedAfter   = 10 * time.Second
	// corruptFor is how long damage is taken to last: about until a key frame.
	corruptFor = 3 * time.Second
	// A picture that stops in mid-movement is soon known to be frozen. An empty
	// scene may compress to repeats, but its key frames still differ by noise.
	frozenAfter, identicalFrozenAfter = 5 * time.Second, 5 * time.Minute
	// repeatsFor is how long repeats are taken for a padded frame rate.
	repeatsFor = 600 * time.Millisecond
)

// A Verdict says what to do with a frame.
type Verdict int

// The verdicts.
const (
	Usable Verdict = iota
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

	view             view
	latest, previous []uint8
	sums             []int32

	recent
}

// recent is what the latest frames have shown.
type recent struct {
	blank, foreign, stopped, identical, clean condition
	damaged                                   bool
}

// New returns a monitor that knows no view. It reads ignored afresh for each frame.
func New(grid core.Grid, ignored []bool) *Monitor {
	pixels := grid.Cells() * blockPixels
	return &Monitor{
		grid: grid, ignored: ignored, view: newView(grid),
		latest: make([]uint8, pixels), previous: make([]uint8, pixels), sums: make([]int32, grid.Cells()),
	}
}

// Reset makes the next frame the first.
func (m *Monitor) Reset() {
	m.recent = recent{}
	m.Fault = ""
	clear(m.previous)
}

// Check judges a frame. Damaged says that the decoder complained of it, and busy
// that things were moving in the one before.
func (m *Monitor) Check(pix []uint8, now time.Duration, damaged, busy bool) Verdict {
	m.Fault = ""
	clean := m.clean.lasted(!damaged, now)
	m.damaged = damaged || (m.damaged && clean < corruptFor)
	if m.damaged {
		m.Fault = Corrupt
		return Unusable
	}

	copy(m.latest, pix) // first, since a copy fills the cache sooner than a walk over blocks
	m.view.look(m.latest)
	if blank := m.blank.lasted(m.view.hidden(), now); blank >= 0 {
		if blank >= coveredAfter {
			m.Fault = Covered
		}
		return Unusable
	}

	change := m.largestChange()
	stopped := m.stopped.lasted(change < stillChange && (busy || m.stopped.holding), now)
	if identical := m.identical.lasted(change == 0, now); stopped >= frozenAfter || identical >= identicalFrozenAfter {
		m.Fault = Frozen
		return Unusable
	}
	switch {
	case stopped >= repeatsFor:
		return Unusable
	case stopped >= 0:
		return Repeated
	}
	return m.checkView(now)
}

func (m *Monitor) checkView(now time.Duration) Verdict {
	switch foreign := m.foreign.lasted(!m.view.present() && m.view.reliable(), now); {
	case foreign >= movedAfter:
		m.Fault = Moved
		return OtherView
	case foreign >= 0:
		return Unusable
	}
	m.view.learn()
	return Usable
}

// stillChange is the sum of absolute differences below which a block has changed
// by no more than compression does.
const stillChange = 2 * blockPixels

// largestChange compares the latest frame with the one before, outside the ignored blocks: a
// burnt-in clock may tick on over a frozen picture.
func (m *Monitor) largestChange() int32 {
	m.grid.CompareBlocks(m.sums, m.latest, m.previous)
	m.latest, m.previous = m.previous, m.latest
	for cell, ignored := range m.ignored {
		if ignored {
			m.sums[cell] = 0
		}
	}
	return slices.Max(m.sums)
}

// Unfamiliar reports whether the latest frame was not of the learned view.
func (m *Monitor) Unfamiliar() bool { return m.foreign.holding }

// Recognises reports whether a picture shows the learned view.
func (m *Monitor) Recognises(pix []uint8) bool {
	m.view.look(pix)
	return m.view.match >= sameMatch
}

// ForgetView has the next pictures learned as a new view.
func (m *Monitor) ForgetView() { m.view.Frames = 0 }

const sectionVersion = 1

// Section returns the section that holds a view.
func Section(o Outline) []byte { return section.Encode(sectionVersion, o) }

// Save implements [section.Part].
func (m *Monitor) Save() []byte { return Section(m.view.Outline) }

// Restore implements [section.Part].
func (m *Monitor) Restore(data []byte) error {
	var o Outline
	if _, err := section.Decode(data, sectionVersion, &o); err != nil {
		return err
	}
	if len(o.Edges) != 2*m.grid.Cells() || !core.Finite(o.Edges) || o.Frames < 0 {
		return errors.New("the view does not fit the grid")
	}
	m.view.Outline = o
	return nil
}
