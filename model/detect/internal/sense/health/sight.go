package health

import "time"

const (
	// A view is lost on purpose once it has been for blindedAfter, which outlasts the flash of a camera
	// that switches to infrared. That is news until blindedUntil.
	blindedAfter, blindedUntil = 1500 * time.Millisecond, 4 * time.Second
	// It is lost if less than keptShare of its edges are left, for the light that there is. So a
	// room whose lights go off is not.
	keptShare = 0.3
	// A camera that is turned keeps the edges that run its way: under turnedShare, among others that are new.
	turnedShare = 0.6
	// Pictures that are more than sameLight apart may differ as much by the time of day.
	sameLight = time.Minute
	// A lamp dazzles if it brings dazzledShare of the blocks over whiteLevel, and the picture then
	// correlates with the view by less than dazzledMatch.
	whiteLevel, dazzledShare, dazzledMatch = 240, 0.25, 0.7
	// Nobody can be seen if all but litShare of the blocks have been under darkLevel for darkAfter.
	darkLevel, litShare, darkAfter = 6, 0.05, 3 * time.Second
)

// checkSight notes what keeps the camera from seeing, in the picture that was just looked at.
func (m *Monitor) checkSight() {
	o := &m.view.outline
	knowsView := o.Match >= steadyMatch && !m.Dark && m.gap <= sameLight
	gain := min(1, (o.level+1)/(o.usualLevel+1))
	isDazzled := o.shareOver(whiteLevel) >= dazzledShare && o.match < dazzledMatch
	isTurned := o.share < turnedShare*gain && o.match < turnedShare && gain > keptShare
	m.lost.lasted(knowsView && (o.share < keptShare*gain || isTurned || isDazzled), m.ticks)

	lit := o.shareOver(darkLevel)
	if m.Dark {
		lit = o.shareOver(darkLevel + 1) // or dawn would come and go
	}
	m.Dark = m.dim.lasted(lit < litShare, m.ticks) >= darkAfter
}

// Blinded reports whether the camera has just been covered, turned away or dazzled.
func (m *Monitor) Blinded() bool {
	lasted := m.ticks - m.lost.since
	return m.lost.holding && lasted >= blindedAfter && lasted < blindedUntil && m.Fault != Corrupt
}

// shareOver returns the share of the latest picture's blocks that are brighter than a level.
func (o *outlineMeter) shareOver(level int32) float32 {
	var count int
	for _, sum := range o.sums {
		if sum > level*blockPixels {
			count++
		}
	}
	return float32(count) / float32(len(o.sums))
}
