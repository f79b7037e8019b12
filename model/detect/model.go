package detect

import (
	"time"

	"github.com/oddcam/oddcam/core"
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
	Sections sections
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

// Model returns a copy of what the detector has learned.
func (d *Detector) Model() *Model {
	return &Model{storedModel{Grid: d.grid, Settings: d.settings.clone(), Footage: d.view.motion.Footage(), Sections: d.save()}}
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
	return d, nil
}
