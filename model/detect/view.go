package detect

import (
	"fmt"
	"maps"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/cue/standard"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/naming"
	"github.com/oddcam/oddcam/model/detect/internal/section"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
)

// A view holds the parts of a detector that learn one view of its camera.
type view struct {
	sensor *sense.Sensor
	namer  *naming.Namer
	judges []*judge
	fitter cue.Fitter
	memory *memory.Memory
	// episodes follows each group of causes, for the count of what other sensitivities would raise.
	episodes [event.Groups]memory.Episodes
}

const healthSection = "health"

func newView(grid core.Grid, ignored []bool, s Settings) (*view, error) {
	sensor, err := sense.New(grid, ignored, s.Recipe.truncation())
	if err != nil {
		return nil, err
	}
	recipe := s.Recipe.standard()
	cues, fitter := standard.New(grid, ignored, recipe)
	v := &view{sensor: sensor, namer: naming.New(grid, ignored), fitter: fitter, memory: memory.New(grid, recipe.Memory())}
	for _, c := range cues {
		v.judges = append(v.judges, newJudge(grid, v.memory, c, v.judges))
	}
	v.adjust(s)
	return v, nil
}

func (v *view) adjust(s Settings) {
	v.fitter.Schedule(s.Warmup, s.RefitPeriod, s.Live)
	for _, j := range v.judges {
		j.revision = 0
	}
}

// parts returns everything that a model has a section for.
func (d *Detector) parts() map[string]section.Part {
	parts := d.view.sensor.Parts()
	parts[healthSection], parts[standard.MemorySection] = d.health, d.view.memory
	for _, j := range d.view.judges {
		if learner, ok := j.Cue.(cue.Learner); ok {
			parts[j.spec.Name] = learner
		}
	}
	return parts
}

func (d *Detector) save() sections {
	saved, parts := sections{}, d.parts()
	for _, name := range slices.Sorted(maps.Keys(parts)) { // gob numbers types in the order that it meets them
		saved[name] = parts[name].Save()
	}
	return saved
}

// restore fills a new view. A part with no section starts empty.
func (d *Detector) restore(saved sections) error {
	parts := d.parts()
	for name, data := range saved {
		if parts[name] == nil {
			return fmt.Errorf("section %q: %w", name, section.ErrVersion)
		}
		if err := parts[name].Restore(data); err != nil {
			return fmt.Errorf("section %q: %w", name, err)
		}
	}
	return nil
}

// Recognises reports whether a picture shows the view that was learned.
func (d *Detector) Recognises(pix []uint8) bool {
	size := d.grid.Size()
	return len(pix) == size.X*size.Y && d.health.Recognises(pix)
}
