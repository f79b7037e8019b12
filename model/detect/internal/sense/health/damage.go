package health

import "time"

const (
	// A decoder hides a lost packet well, but not a run of them. Damage is heavy once more than
	// fewComplaints have come without being mended, which takes mendsIn for each.
	fewComplaints, mendsIn = 3, 700 * time.Millisecond
	// corruptFor is how long heavy damage is taken to last: about until a key frame.
	corruptFor = 3 * time.Second
)

// A damage follows the decoder's complaints.
type damage struct {
	// unmended is what is left of them, as of the latest.
	unmended, latest time.Duration
	// recent says that this was within corruptFor.
	recent, heavy bool
}

// isHeavy takes in a frame, and reports whether too much has been lost for it to be judged.
func (d *damage) isHeavy(damaged bool, now time.Duration) bool {
	since := (now - d.latest).Abs()
	d.recent = damaged || (d.recent && since < corruptFor)
	d.heavy = d.heavy && d.recent
	if damaged {
		d.unmended, d.latest = min(max(0, d.unmended-since)+mendsIn, corruptFor), now
		d.heavy = d.unmended > fewComplaints*mendsIn
	}
	return d.heavy
}

// Patched reports whether the decoder has lately had to patch a picture up, which may still show.
func (m *Monitor) Patched() bool { return m.damage.recent }
