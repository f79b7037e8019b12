package detect

import (
	"fmt"
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/dwell"
	"github.com/oddcam/oddcam/model/detect/internal/foreground"
	"github.com/oddcam/oddcam/model/detect/internal/light"
	"github.com/oddcam/oddcam/model/detect/internal/motion"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// A view holds the parts of a detector that learn one view of its camera.
type view struct {
	age        age
	foreground *foreground.Separator
	dwell      *dwell.Timer
	motion     *motion.Cue
	// focus is that of the background, when the view's age was focused.
	focus   float32
	focused time.Duration
	// cues has every cue, motion first.
	cues []*judge
}

// The names of a model's sections, beside those of its cues.
const (
	healthSection     = "health"
	foregroundSection = "foreground"
	ageSection        = "age"
	// recordSuffix follows a cue's name, for its record of peaks.
	recordSuffix = "-record"
)

// sections holds what was learned of a view, by the name of each part.
type sections map[string][]byte

func (s sections) size() (bytes int) {
	for _, data := range s {
		bytes += len(data)
	}
	return bytes
}

func newView(grid core.Grid, areas *areas, settings Settings) (*view, error) {
	separator, err := foreground.New(grid, areas.ignored, settings.Recipe.truncation())
	if err != nil {
		return nil, err
	}
	v := &view{foreground: separator, dwell: dwell.New(grid, areas.ignored), motion: motion.New(grid, settings.motion())}
	v.cues = newJudges(grid, areas, settings.Recipe, v)
	return v, nil
}

// refocus measures the background's focus now and then.
func (v *view) refocus(size image.Point) {
	const period = 10 * time.Second
	if v.focus == 0 || v.age.Elapsed-v.focused >= period {
		v.focus, v.focused = max(light.Focus(v.foreground.RecentBackground(), size), scalar.Negligible), v.age.Elapsed
	}
}

// parts returns everything that a model has a section for.
func (d *Detector) parts() map[string]section.Part {
	parts := map[string]section.Part{
		healthSection: d.health, ageSection: &d.view.age, foregroundSection: d.view.foreground,
	}
	for _, j := range d.view.cues {
		parts[j.name], parts[j.name+recordSuffix] = j.Cue, j.record
	}
	return parts
}

func (d *Detector) save() sections {
	saved := sections{}
	for name, part := range d.parts() {
		saved[name] = part.Save()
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
