package detect

import (
	"bytes"
	"encoding/gob"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue/standard"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/foreground"
	"github.com/oddcam/oddcam/model/detect/internal/sense/health"
	"github.com/oddcam/oddcam/model/rpca"
)

// modelV1 is the body of a model file in format 1, but for what [standard.Format1] has.
type modelV1 struct {
	Grid     core.Grid
	Settings Settings
	View     health.Outline
	Tracker  rpca.State
}

// upgradeModelV1 reads format 1, which had no sections.
func upgradeModelV1(body []byte) (storedModel, error) {
	var old modelV1
	var cues standard.Format1
	if err := decode(body, &old); err != nil {
		return storedModel{}, err
	}
	if err := decode(body, &cues); err != nil {
		return storedModel{}, err
	}
	if err := checkGrid(old.Grid); err != nil {
		return storedModel{}, err
	}
	tracker := foreground.Section(old.Tracker)
	separator, err := foreground.New(old.Grid, nil, 1)
	if err == nil {
		err = separator.Restore(tracker)
	}
	if err != nil {
		return storedModel{}, err
	}
	saved, err := cues.Sections(old.Grid)
	saved[healthSection] = health.SectionOf(old.Grid, old.View, separator.Background())
	if cues.Watched > 0 {
		saved[sense.ForegroundSection] = tracker
	}
	return storedModel{Grid: old.Grid, Settings: old.Settings, Footage: cues.Watched, Sections: saved}, err
}

// upgradeModelV2 reads format 2, in which each cue had a memory of its own.
func upgradeModelV2(body []byte) (m storedModel, err error) {
	m, err = upgradeModelV3(body)
	if err != nil {
		return m, err
	}
	if err := checkGrid(m.Grid); err != nil {
		return m, err
	}
	recipe := m.Settings.Recipe.standard()
	m.Sections, err = standard.UpgradeFormat2(m.Grid, recipe, m.Sections)
	for i := 0; i < min(len(m.Former), maxFormerViews) && err == nil; i++ {
		m.Former[i].Sections, err = standard.UpgradeFormat2(m.Grid, recipe, m.Former[i].Sections)
	}
	return m, err
}

// upgradeModelV3 reads format 3, whose sections were in a map.
func upgradeModelV3(body []byte) (storedModel, error) {
	var old struct {
		Grid     core.Grid
		Settings Settings
		Footage  time.Duration
		Clock    int64
		Sections map[string][]byte
		Former   []struct {
			Signature health.Signature
			Footage   time.Duration
			Sections  map[string][]byte
		}
	}
	err := decode(body, &old)
	m := storedModel{
		Grid: old.Grid, Settings: old.Settings, Footage: old.Footage, Clock: old.Clock, Sections: old.Sections,
	}
	for _, v := range old.Former {
		m.Former = append(m.Former, formerView{v.Signature, v.Footage, v.Sections})
	}
	return m, err
}

// upgrade makes an example of format 1 or 2 one of today, given its encoded form. Those had
// no verdict, and told of a stay among the movement.
func (s *storedExample) upgrade(data []byte) error {
	var old struct {
		Take struct {
			Observations []struct {
				Cell     uint16
				Overstay uint8
			}
		}
	}
	if err := decode(data, &old); err != nil {
		return err
	}
	stayed := map[int]bool{}
	for _, o := range old.Take.Observations {
		if o.Overstay > 0 {
			stayed[int(o.Cell)] = true
		}
	}
	s.Version, s.Verdict = exampleVersion, standard.UpgradeMark(s.Grid, s.Kept, stayed)
	return nil
}

func decode(data []byte, value any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(value) }
