package detect

import (
	"cmp"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/health"
)

const (
	maxFormerViews = 2
	// returnPeriod is how often a picture is compared with the former views.
	returnPeriod = 10 * time.Second
)

// A formerView is one that the camera has left. It may only be hidden, as by a parked
// lorry, so what was learned of it is kept. Its field names are stored.
type formerView struct {
	Signature health.Signature
	Footage   time.Duration
	Sections  sections
}

// changeView leaves the present view, for a former one if the picture shows it, and
// otherwise for a new one.
func (d *Detector) changeView(pix []uint8) error {
	d.interrupt()
	d.view.fitter.Close()
	leaving := formerView{d.health.Signature(), d.History(), d.save()}
	delete(leaving.Sections, sense.ForegroundSection) // which starts again from one picture
	fresh, err := newView(d.grid, d.areas.ignored, d.settings)
	if err != nil {
		return err
	}
	d.view = fresh
	d.health.ForgetView()

	if found := d.findFormer(pix, 0); found >= 0 {
		err = d.restore(d.former[found].Sections)
		d.former = slices.Delete(d.former, found, found+1)
	}
	d.view.trust(d.verdicts)
	// The views with the most footage are kept, so brief ones cannot push out a year's.
	d.former = append(d.former, leaving)
	slices.SortStableFunc(d.former, func(a, b formerView) int { return cmp.Compare(b.Footage, a.Footage) })
	d.former = slices.Delete(d.former, min(len(d.former), maxFormerViews), len(d.former))
	return err
}

// findFormer returns the index of a former view that a picture shows, and that has
// more than so much footage, or −1.
func (d *Detector) findFormer(pix []uint8, footage time.Duration) int {
	return slices.IndexFunc(d.former, func(v formerView) bool {
		return v.Footage > footage && d.health.Shows(pix, v.Signature)
	})
}

// hasReturned reports, now and then, whether the camera shows a former view that it
// knows better. The present one may have blended into that unnoticed.
func (d *Detector) hasReturned(f Frame) bool {
	if len(d.former) == 0 || (f.Time-d.returnChecked).Abs() < returnPeriod {
		return false
	}
	d.returnChecked = f.Time
	return d.findFormer(f.Pix, d.History()) >= 0
}
