package detect

import (
	"encoding/gob"
	"io"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/dwell"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
	"github.com/oddcam/oddcam/model/detect/internal/foreground"
	"github.com/oddcam/oddcam/model/detect/internal/health"
	"github.com/oddcam/oddcam/model/detect/internal/motion"
	"github.com/oddcam/oddcam/model/rpca"
)

// modelV1 is the body of a model file in format 1, which had no sections.
type modelV1 struct {
	Grid     core.Grid
	Settings Settings
	View     health.Outline
	Patience []time.Duration
	Tracker  rpca.State
	Norm     *motion.Baseline
	Takes    []*flow.Segment
	Seen     int64
	Watched  time.Duration
}

// migrateV1 reads format 1. The cues that it did not have start empty.
func migrateV1(body io.Reader) (storedModel, error) {
	var old modelV1
	if err := gob.NewDecoder(body).Decode(&old); err != nil {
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
	saved := sections{
		healthSection:     health.SectionOf(old.Grid, old.View, separator.Background()),
		dwellPolicy.name:  dwell.Section(old.Patience),
		motionPolicy.name: motion.Saved{Baseline: old.Norm, Segments: old.Takes, Seen: old.Seen, Watched: old.Watched}.Section(),
	}
	if old.Watched > 0 {
		saved[foregroundSection] = tracker
	}
	return storedModel{Grid: old.Grid, Settings: old.Settings, Footage: old.Watched, Sections: saved}, nil
}
