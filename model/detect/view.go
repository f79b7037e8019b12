package detect

import (
	"fmt"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/dwell"
	"github.com/oddcam/oddcam/model/detect/internal/foreground"
	"github.com/oddcam/oddcam/model/detect/internal/motion"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// A view holds the parts of a detector that learn one view of its camera.
type view struct {
	foreground *foreground.Separator
	dwell      *dwell.Timer
	motion     *motion.Cue
	// cues has every cue, motion first.
	cues []*judge
}

// The names of a model's sections, beside those of its cues.
const (
	healthSection     = "health"
	foregroundSection = "foreground"
	dwellSection      = "dwell"
	motionSection     = "motion"
)

// sections holds what was learned of a view, by the name of each part.
type sections map[string][]byte

func newView(grid core.Grid, areas *areas, settings Settings) (*view, error) {
	separator, err := foreground.New(grid, areas.ignored, settings.Recipe.truncation())
	if err != nil {
		return nil, err
	}
	v := &view{foreground: separator, dwell: dwell.New(grid, areas.ignored), motion: motion.New(grid, settings.motion())}
	v.cues = append(v.cues, newJudge(motionSection, v.motion, areas))
	return v, nil
}

// parts returns everything that a model has a section for.
func (d *Detector) parts() map[string]section.Part {
	parts := map[string]section.Part{healthSection: d.health, foregroundSection: d.view.foreground, dwellSection: d.view.dwell}
	for _, j := range d.view.cues {
		parts[j.name] = j.Cue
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

// changeView leaves a view that the camera no longer has. It may only be hidden,
// by a parked lorry or for the night, so what was learned of it is put by.
func (d *Detector) changeView(pix []uint8) error {
	d.interrupt()
	d.view.motion.Close()
	leaving := d.Model()
	fresh, err := newView(d.grid, d.areas, d.settings)
	if err != nil {
		return err
	}
	d.view = fresh
	d.view.motion.Trust(d.trusted)

	if former := d.former; former != nil {
		if err := d.health.Restore(former.stored.Sections[healthSection]); err != nil {
			return err
		}
		if d.Recognises(pix) {
			d.former = leaving
			return d.restore(former.stored.Sections)
		}
	}
	if d.former == nil || leaving.Footage() > d.former.Footage() {
		d.former = leaving
	}
	d.health.ForgetView()
	return nil
}
