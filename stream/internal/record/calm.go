package record

import (
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// calmPeriod is the time between two pictures of the place at rest.
const calmPeriod = 5 * time.Minute

// calm keeps a picture of how the place usually looks. The background would not do: it takes
// in whatever stays for a few seconds. The older of two is used, since the newer may show how
// an event began.
type calm struct{ older, newer capture.Shot }

func (c *calm) see(f *capture.Frame, r *detect.Result) {
	if r.State == detect.Moved {
		*c = calm{}
	}
	isUsable := r.State == detect.Watching || r.State == detect.Learning
	isDue := c.newer.Picture == nil || (f.Time-c.newer.Time).Abs() >= calmPeriod
	if f.Picture == nil || !isUsable || !isDue || r.Unfamiliar || len(r.Open) > 0 || r.Score > 1 {
		return
	}
	c.older = c.newer
	c.newer = capture.Shot{Picture: f.Picture, Time: f.Time, LeastPixels: detect.WorkingPixels}
	if c.older.Picture == nil {
		c.older = c.newer
	}
}
