package health

import "time"

const (
	// A view is lost on purpose once it has been for blindedAfter, which outlasts the flash of a camera
	// that switches to infrared. That is news until blindedUntil.
	blindedAfter, blindedUntil = 1500 * time.Millisecond, 4 * time.Second
	// A room whose lights are off is mostly under dimLevel, and still correlates with its view by traceMatch.
	dimLevel, traceMatch = 32, 0.25
	// A lamp dazzles if it brings dazzledShare of the blocks over whiteLevel, and the picture then
	// correlates with the view by less than dazzledMatch.
	whiteLevel, dazzledShare, dazzledMatch = 240, 0.25, 0.7
	// Nobody can be seen if all but litShare of the blocks have been under darkLevel for darkAfter.
	darkLevel, litShare, darkAfter = 6, 0.05, 3 * time.Second
)

// checkSight notes what keeps the camera from seeing, in the picture that was just looked at.
func (m *Monitor) checkSight(s sight) {
	o := &m.view.outline
	m.traced = o.match >= traceMatch && o.shareOver(dimLevel) < litShare
	m.lost.lasted(s != theView, m.ticks)
	m.dazzled.lasted(o.shareOver(whiteLevel) >= dazzledShare && o.match < dazzledMatch && o.Frames >= settledFrames, m.ticks)

	lit := o.shareOver(darkLevel)
	if m.Dark {
		lit = o.shareOver(darkLevel + 1) // or dawn would come and go
	}
	m.Dark = m.dim.lasted(lit < litShare, m.ticks) >= darkAfter
}

// Blinded reports whether the camera has just been covered, turned away or dazzled.
func (m *Monitor) Blinded() bool {
	isNews := func(c condition) bool {
		return c.holding && m.ticks-c.since >= blindedAfter && m.ticks-c.since < blindedUntil
	}
	return m.Fault != Corrupt && ((isNews(m.lost) && !m.traced) || isNews(m.dazzled))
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
