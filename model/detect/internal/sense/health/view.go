package health

import (
	"errors"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const (
	// The view's signature is a mean of one picture in each signaturePeriod, and of
	// more at first. It forgets over signatureSamples, about a day, so it holds every light.
	signaturePeriod  = 30 * time.Second
	signatureSamples = 2880
	// comparePeriod is how long a comparison of signatures stands.
	comparePeriod = 500 * time.Millisecond
	// The view's home is its signature after homeSamples, about an hour. Each slipPeriod a picture is held against it.
	homeSamples, slipPeriod = 120, 5 * time.Second
)

// saved is what has been learned of a view. Its field names are stored.
type saved struct {
	Outline   Outline
	Signature Signature
	// Samples counts the pictures in Signature.
	Samples int
	// Home is empty before model format 4.
	Home Signature
}

// A view recognises what the camera usually sees. The outline is quick to check, and
// follows the light. Where it fails, the signature has the last word.
type view struct {
	grid    core.Grid
	ignored []bool
	outline outlineMeter
	// usual is the view's signature, from so many samples, of which the last was at sampled.
	usual   Signature
	samples int
	sampled time.Duration
	// home does not follow a camera that creeps. The picture at placed lay slip from it.
	home   Signature
	slip   image.Point
	placed time.Duration
	slips  slipMeter

	// latest is the signature of the picture at compared, if fresh. Shown says that
	// it was of the view.
	latest       Signature
	compared     time.Duration
	fresh, shown bool
}

func newView(grid core.Grid, ignored []bool) view {
	return view{
		grid: grid, ignored: ignored, outline: newOutlineMeter(grid), usual: newSignature(grid), latest: newSignature(grid),
		home: newSignature(grid), slips: newSlipMeter(grid),
	}
}

// A sight is what a picture shows.
type sight int

const (
	theView sight = iota
	nothing
	somethingElse
)

func (v *view) look(pix []uint8, now time.Duration) sight {
	v.outline.look(pix)
	hidden := v.outline.hidden()
	if (now-v.placed).Abs() >= slipPeriod && v.samples > 0 {
		v.latest.read(v.grid, pix, v.ignored)
		v.slip, v.placed = v.slips.measure(v.latest, v.home), now
	}
	hasSlipped := v.slips.isFar(v.slip)
	if !hidden && !hasSlipped && (v.outline.present() || !v.outline.reliable()) {
		v.fresh = false
		return theView
	}
	if !v.fresh || (now-v.compared).Abs() >= comparePeriod {
		v.latest.read(v.grid, pix, v.ignored)
		v.compared, v.fresh = now, true
		v.shown = v.latest.sameView(v.grid, v.usual)
	}
	switch {
	case v.shown && !hasSlipped:
		return theView
	case hidden:
		return nothing
	}
	return somethingElse
}

// learn adds the picture that was just looked at to the view.
func (v *view) learn(pix []uint8, now time.Duration) {
	v.outline.learn()
	v.sampled = min(v.sampled, now) // a new stream's time starts again
	if now-v.sampled < min(time.Duration(v.samples)*time.Second, signaturePeriod) {
		return
	}
	v.sampled, v.samples = now, min(v.samples+1, signatureSamples)
	v.latest.read(v.grid, pix, v.ignored)
	for i, x := range v.latest {
		v.usual[i] += (x + scalar.Negligible - v.usual[i]) / float32(v.samples)
	}
	if v.samples <= homeSamples && v.slip == (image.Point{}) {
		copy(v.home, v.usual)
	}
}

// Shows reports whether a picture is of the view with a signature.
func (m *Monitor) Shows(pix []uint8, s Signature) bool {
	m.view.latest.read(m.grid, pix, m.ignored)
	return m.view.latest.sameView(m.grid, s) && !m.view.slips.isFar(m.view.slips.measure(m.view.latest, s))
}

// Recognises reports whether a picture shows the learned view.
func (m *Monitor) Recognises(pix []uint8) bool {
	m.view.outline.look(pix)
	return m.view.outline.match >= sameMatch || m.Shows(pix, m.view.usual)
}

// Signature returns a copy of the learned view's.
func (m *Monitor) Signature() Signature { return slices.Clone(m.view.usual) }

// ForgetView has the next pictures learned as a new view.
func (m *Monitor) ForgetView() {
	m.view.outline.Frames, m.view.samples, m.view.slip = 0, 0, image.Point{}
	m.foreign, m.steady = condition{}, condition{}
}

const sectionVersion = 1

// SectionOf returns the section of a view that has an outline and a background.
func SectionOf(grid core.Grid, o Outline, background []uint8) []byte {
	const samples = 10 // that a background is worth
	s := saved{Outline: o, Signature: newSignature(grid), Samples: samples}
	s.Signature.read(grid, background, make([]bool, grid.Cells()))
	return section.Encode(sectionVersion, s)
}

// Save implements [section.Part].
func (m *Monitor) Save() []byte {
	return section.Encode(sectionVersion, saved{m.view.outline.Outline, m.view.usual, m.view.samples, m.view.home})
}

// Restore implements [section.Part].
func (m *Monitor) Restore(data []byte) error {
	var s saved
	if _, err := section.Decode(data, sectionVersion, &s); err != nil {
		return err
	}
	if s.Home == nil {
		s.Home = slices.Clone(s.Signature)
	}
	fits := func(stored, own []float32) bool { return len(stored) == len(own) && core.Finite(stored) }
	if !fits(s.Outline.Edges, m.view.outline.Edges) || !fits(s.Signature, m.view.usual) || !fits(s.Home, m.view.home) ||
		min(s.Outline.Frames, s.Samples) < 0 {
		return errors.New("the view does not fit the grid")
	}
	m.view.outline.Outline = s.Outline
	m.view.usual, m.view.home = s.Signature, s.Home
	m.view.samples = s.Samples
	return nil
}
