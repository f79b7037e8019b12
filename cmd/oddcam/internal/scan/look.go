package scan

import (
	"image"
	"math"
	"time"

	"golang.org/x/image/vector"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// These follow the live detector's cue of how a place looks, which docs/method.md explains.
const (
	thumbnailWidth, thumbnailHeight = 64, 32
	// The regions are squares of the thumbnail's height, which overlap by half.
	regions      = 3
	regionPixels = thumbnailHeight * thumbnailHeight

	darkLevel, leastContrast = 16, 0.1
	// noticeable is the distance under which two looks are the same.
	noticeable = 0.05
)

// A thumbnail is a frame at a size that shows furniture and people, but not their detail.
type thumbnail struct {
	At  time.Duration
	Pix []uint8
}

func thumbnailOf(f *capture.Frame) thumbnail {
	t, size := thumbnail{f.Time, make([]uint8, thumbnailWidth*thumbnailHeight)}, f.Grid.Size()
	for i := range t.Pix {
		x, y := i%thumbnailWidth, i/thumbnailWidth
		left, top := x*size.X/thumbnailWidth, y*size.Y/thumbnailHeight
		width, height := max((x+1)*size.X/thumbnailWidth-left, 1), max((y+1)*size.Y/thumbnailHeight-top, 1)
		var total int
		for row := range height {
			for _, p := range f.Pix[(top+row)*size.X+left:][:width] {
				total += int(p)
			}
		}
		t.Pix[i] = uint8(total / (width * height))
	}
	return t
}

// A mask is not zero on a thumbnail's ignored pixels.
type mask = image.Alpha

func maskOf(ignore []detect.Polygon) *mask {
	m := image.NewAlpha(image.Rect(0, 0, thumbnailWidth, thumbnailHeight))
	for _, polygon := range ignore {
		outline := vector.NewRasterizer(thumbnailWidth, thumbnailHeight)
		outline.MoveTo(float32(polygon[0][0]*thumbnailWidth), float32(polygon[0][1]*thumbnailHeight))
		for _, corner := range polygon[1:] {
			outline.LineTo(float32(corner[0]*thumbnailWidth), float32(corner[1]*thumbnailHeight))
		}
		outline.ClosePath()
		outline.Draw(m, m.Rect, image.Opaque, image.Point{})
	}
	return m
}

// A look is a thumbnail as it is compared: for each region, the logarithm of its brightness,
// with a mean of zero and an RMS of about one.
type look struct {
	regions  [regions][regionPixels]float32
	energies [regions]float32
}

var logOfLevel = func() (table [256]float32) {
	for level := range table {
		table[level] = float32(math.Log1p(float64(level) / darkLevel))
	}
	return table
}()

func (l *look) set(t *thumbnail, masked *mask) {
	for r := range regions {
		values := l.regions[r][:]
		var seen [regionPixels]float32
		for i := range values {
			at := i/thumbnailHeight*thumbnailWidth + r*thumbnailHeight/2 + i%thumbnailHeight
			values[i] = 0
			if masked.Pix[at] == 0 {
				values[i], seen[i] = logOfLevel[t.Pix[at]], 1
			}
		}
		count := max(core.Dot(seen[:], seen[:]), 1)
		core.AddScaled(values, -core.Dot(values, seen[:])/count, seen[:])
		core.Scale(values, float32(1/math.Sqrt(float64(core.Dot(values, values)/count+leastContrast*leastContrast))))
		l.energies[r] = core.Dot(values, values)
	}
}

// squaredDistance returns the mean squared difference in one region.
func (l *look) squaredDistance(other *look, region int) float32 {
	return (l.energies[region] + other.energies[region] - 2*core.Dot(l.regions[region][:],
		other.regions[region][:])) / regionPixels
}

func (l *look) differs(other *look) bool {
	for r := range regions {
		if l.squaredDistance(other, r) > noticeable*noticeable {
			return true
		}
	}
	return false
}

// areOneView reports whether two pictures have a region in which their looks correlate by three quarters.
func areOneView(a, b *thumbnail) bool {
	var looks [2]look
	looks[0].set(a, maskOf(nil))
	looks[1].set(b, maskOf(nil))
	for r := range regions {
		if looks[0].squaredDistance(&looks[1], r) < 0.25*(looks[0].energies[r]+looks[1].energies[r])/regionPixels {
			return true
		}
	}
	return false
}
