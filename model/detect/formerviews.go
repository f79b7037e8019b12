package detect

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/health"
	"github.com/oddcam/oddcam/model/detect/internal/motion"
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
	d.view.motion.Close()
	leaving := formerView{d.health.Signature(), d.History(), d.save()}
	delete(leaving.Sections, foregroundSection) // which starts again from one picture
	fresh, err := newView(d.grid, d.areas, d.settings)
	if err != nil {
		return err
	}
	d.view = fresh
	d.view.trust(d.trusted)
	d.health.ForgetView()

	if found := d.findFormer(pix, 0); found >= 0 {
		err = d.restore(d.former[found].Sections)
		d.former = slices.Delete(d.former, found, found+1)
	}
	// The views with the most footage are kept, so brief ones cannot push out a year's.
	d.former = append(d.former, leaving)
	slices.SortStableFunc(d.former, func(a, b formerView) int { return cmp.Compare(b.Footage, a.Footage) })
	d.former = slices.Delete(d.former, min(len(d.former), maxFormerViews), len(d.former))
	return err
}

// findFormer returns the index of a former view that a picture shows, and that has
// more than so much footage, or −1.
func (d *Detector) findFormer(pix []uint8, footage time.Duration) int {
	return slices.IndexFunc(d.former, func(v formerView) bool { return v.Footage > footage && d.health.Shows(pix, v.Signature) })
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

// fitFormer returns the former views within so many bytes, as far as leaving out
// their samples of movement allows.
func (d *Detector) fitFormer(room int) []formerView {
	fitted := slices.Clone(d.former)
	for i := range fitted {
		v := &fitted[i]
		if excess := v.Sections.size() - room/(len(fitted)-i); excess > 0 {
			v.Sections = maps.Clone(v.Sections)
			v.Sections[motionPolicy.name] = motion.Shorten(v.Sections[motionPolicy.name], excess)
		}
		room -= v.Sections.size()
	}
	return fitted
}
