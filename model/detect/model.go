package detect

import (
	"errors"
	"slices"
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

// Model returns a copy of what the detector has learned.
func (d *Detector) Model() *Model {
	// sectionsRoom leaves enough of 16 MB for the rest of a model's file.
	const sectionsRoom = 15_500_000
	saved := d.save()
	return &Model{storedModel{
		Grid: d.grid, Settings: d.settings.clone(), Footage: d.History(), Sections: saved, Former: d.fitFormer(sectionsRoom - saved.size()),
	}}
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
