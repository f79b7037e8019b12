package detect

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue/standard"
)

// A Model is everything that a detector has learned. It never changes, so any
// number of detectors may resume from it.
type Model struct {
	stored storedModel
}

// storedModel is the body of a model file. Its field names are part of the format.
type storedModel struct {
	Grid     core.Grid
	Settings Settings
	Footage  time.Duration
	// Clock is that of the latest frame to have one, in seconds since 1970.
	Clock    int64
	Network  string
	Sections sections
	Former   []formerView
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
func (m *Model) Footage() time.Duration { return m.stored.Footage }

// Network returns the name of the one that it was learned with, or "" for pixels alone.
func (m *Model) Network() string { return m.stored.Network }

// FilmedUntil returns the time of its latest frame that had one, or else the start of 1970.
func (m *Model) FilmedUntil() time.Time { return time.Unix(m.stored.Clock, 0) }

// Model returns a copy of what the detector has learned.
func (d *Detector) Model() *Model {
	m := storedModel{
		Grid: d.grid, Settings: d.settings.clone(), Footage: d.History(), Sections: d.save(), Former: slices.Clone(d.former),
	}
	m.Clock = d.view.sensor.LatestClock()
	for _, j := range d.view.judges {
		if user, ok := j.Cue.(interface{ Network() string }); ok {
			m.Network = user.Network()
		}
	}
	m.fit()
	return &Model{m}
}

// fit shortens the views, the present one last, until they leave enough of 16 MB for the rest of a file.
func (m *storedModel) fit() {
	const room = 15_500_000
	views, excess := []*sections{&m.Sections}, m.Sections.size()-room
	for i := range m.Former {
		views, excess = append(views, &m.Former[i].Sections), excess+m.Former[i].Sections.size()
	}
	for _, v := range slices.Backward(views) {
		if excess <= 0 {
			return
		}
		shorter := maps.Clone(*v)
		standard.Shorten(shorter, excess)
		excess -= v.size() - shorter.size()
		*v = shorter
	}
}

// Resume returns a detector that starts from a model, and goes on learning by its recipe.
func Resume(m *Model, settings Settings) (*Detector, error) {
	settings.Recipe = m.stored.Settings.Recipe
	d, err := New(m.Grid(), settings)
	if err != nil {
		return nil, err
	}
	if err := d.restore(m.stored.Sections); err != nil {
		return nil, err
	}
	d.former = slices.Clone(m.stored.Former)
	return d, nil
}

// validate has each part of each view check its section.
func (m *Model) validate() error {
	if len(m.stored.Former) > maxFormerViews {
		return errors.New("too many views")
	}
	for _, v := range append([]formerView{{Sections: m.stored.Sections}}, m.stored.Former...) {
		alone := Model{storedModel{Grid: m.stored.Grid, Settings: m.stored.Settings, Sections: v.Sections}}
		if _, err := Resume(&alone, DefaultSettings()); err != nil {
			return err
		}
	}
	return nil
}
