package detect

import (
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/rpca"
)

// A Model is everything that a detector has learned. It never changes, so any
// number of detectors may resume from it.
type Model struct {
	stored storedModel
}

// storedModel is the body of a model file. Its field names, and those of the
// types in it, are part of the format.
type storedModel struct {
	Grid     core.Grid
	Settings Settings
	Interval time.Duration

	View outline
	// Patience is how long things may stay at each cell, where that is more than usual.
	Patience []time.Duration
	Tracker  rpca.State
	// Norm is nil if the detector was still learning.
	Norm *norm

	Takes   []*take
	Seen    int64
	Watched time.Duration
}

// Grid returns the grid that the model was learned on.
func (m *Model) Grid() core.Grid { return m.stored.Grid }

// Settings returns the settings that it was learned with.
func (m *Model) Settings() Settings { return m.stored.Settings.clone() }

// WithSettings returns the same model, with other settings on record.
func (m *Model) WithSettings(s Settings) *Model {
	changed := *m
	s.Recipe = m.stored.Settings.Recipe
	changed.stored.Settings = s.clone()
	return &changed
}

// Footage returns how much footage it was learned from.
func (m *Model) Footage() time.Duration { return m.stored.Watched }

// Model returns a copy of what the detector has learned.
func (d *Detector) Model() *Model {
	sample := d.learner.sample
	takes := make([]*take, len(sample.takes))
	for i, t := range sample.takes {
		takes[i] = t.clone()
	}
	return &Model{storedModel{
		Grid: d.grid, Settings: d.settings.clone(), Interval: Interval,
		View: d.health.view.clone(), Tracker: d.foreground.tracker.State(), Norm: d.scorer.norm,
		Patience: slices.Clone(d.stays.patience), Takes: takes, Seen: sample.seen, Watched: d.learner.watched,
	}}
}

// Resume returns a detector that starts from a model, and goes on learning by its recipe.
func Resume(m *Model, settings Settings) (*Detector, error) {
	settings.Recipe = m.stored.Settings.Recipe
	d, err := New(m.Grid(), settings)
	if err != nil {
		return nil, err
	}
	if err := d.restore(m); err != nil {
		return nil, err
	}
	return d, nil
}

// restore gives a model's knowledge to a detector that has none.
func (d *Detector) restore(m *Model) error {
	s := &m.stored
	if err := d.foreground.tracker.Restore(s.Tracker); err != nil {
		return err
	}
	d.foreground.started = s.Watched > 0
	d.health.view.outline = s.View.clone()
	d.learner.sample.restore(s.Takes, s.Seen)
	d.learner.watched = s.Watched
	copy(d.stays.patience, s.Patience)
	if s.Norm != nil {
		d.adopt(s.Norm)
		d.learner.schedule()
		d.learner.trust(d.learner.trusted, s.Norm)
	}
	return nil
}

// validate makes sure that nothing in a decoded model can lead a detector out
// of bounds.
func (s *storedModel) validate() error {
	if err := checkGrid(s.Grid); err != nil {
		return err
	}
	cells := s.Grid.Cells()
	switch {
	case len(s.View.Edges) != 2*cells || !core.Finite(s.View.Edges) || s.View.Frames < 0 ||
		len(s.Tracker.Basis) != trackerRank*cells*blockPixels:
		return errors.New("the background does not fit the grid")
	case s.Settings.Recipe.validate() != nil || (s.Norm != nil && (s.Norm.Recipe != s.Settings.Recipe || !s.Norm.valid(cells))):
		return errors.New("the dictionary is out of range")
	case len(s.Takes) > maxTakes || slices.ContainsFunc(s.Takes, func(t *take) bool {
		return !t.valid(cells, takeFrames) || (s.Settings.Recipe.Descriptor == Pixels && len(t.Pixels) < blockPixels*len(t.Observations))
	}):
		return errors.New("the sample is out of range")
	}
	return nil
}

func (n *norm) valid(cells int) bool {
	return validAtoms(n.Atoms, n.Recipe.elements()) && (n.Excuse == nil || (n.Excuse.valid() && n.Atoms.Cols == elements)) &&
		n.Places.valid(cells) && core.Finite([]float32{n.Eta, n.Lambda, n.Tail.Start, n.Tail.Scale}) &&
		n.Tail.Scale > 0 && min(n.Eta, n.Lambda, n.Tail.Start) >= 0
}

func validAtoms(a *core.Matrix, elements int) bool {
	return a != nil && a.Cols == elements && a.Rows > 0 && a.Rows <= elements && len(a.Data) == a.Rows*a.Cols && core.Finite(a.Data)
}

func (t *take) valid(cells, frames int) bool {
	if t == nil || len(t.Frames) > frames || len(t.Observations) > takeObservations ||
		(len(t.Pixels) > 0 && len(t.Pixels) != blockPixels*len(t.Observations)) {
		return false
	}
	left := len(t.Observations)
	for _, f := range t.Frames {
		if f.Count < 0 || f.Count > left || f.Elapsed <= 0 {
			return false
		}
		left -= f.Count
	}
	return left == 0 && !slices.ContainsFunc(t.Observations, func(o observation) bool { return int(o.Cell) >= cells })
}
