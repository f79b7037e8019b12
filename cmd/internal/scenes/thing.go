package scenes

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
)

// A thing is painted into the frames from one time up to another.
type thing struct {
	box                           image.Rectangle
	isOval, isTextured, isLighter bool
	// from is zero for one that was there from the first frame, and until for one that stays.
	from, until time.Time
}

func (t thing) String() string {
	word := func(is bool, yes, no string) string {
		if is {
			return yes
		}
		return no
	}
	shade, surface := word(t.isLighter, "lighter", "darker"), word(t.isTextured, "textured", "flat")
	return fmt.Sprintf("%s %s %s at %v", shade, surface, word(t.isOval, "oval", "box"), t.box)
}

func (t thing) isThere(clock time.Time) bool {
	return !clock.Before(t.from) && (t.until.IsZero() || clock.Before(t.until))
}

// randomThing covers from 1% to 10% of a picture, and is as likely to be under 3% as over.
func randomThing(rng *rand.Rand, size image.Point) thing {
	t := thing{isOval: rng.IntN(2) == 0, isTextured: rng.IntN(2) == 0, isLighter: rng.IntN(2) == 0}
	area := float64(size.X*size.Y) * math.Pow(10, rng.Float64()-2)
	if t.isOval {
		area *= 4 / math.Pi
	}
	aspect := math.Pow(2, 2*rng.Float64()-1)
	sides := image.Pt(int(math.Ceil(math.Sqrt(area*aspect))), int(math.Ceil(math.Sqrt(area/aspect))))
	corner := image.Pt(rng.IntN(size.X-sides.X+1), rng.IntN(size.Y-sides.Y+1))
	t.box = image.Rectangle{Max: sides}.Add(corner)
	return t
}

// placeThing draws things until one lies apart from some others, and shows in each of some
// pictures. It gives up if there is no room.
func placeThing(rng *rand.Rand, others []thing, pictures ...*image.Gray) (_ thing, ok bool) {
	const attempts, leastContrast = 500, 20
	size := pictures[0].Rect.Size()
	for range attempts {
		t := randomThing(rng, size)
		isNear := func(other thing) bool { return other.box.Inset(-size.X / 10).Overlaps(t.box) }
		isHidden := func(picture *image.Gray) bool { return t.contrast(picture) < leastContrast }
		if !slices.ContainsFunc(others, isNear) && !slices.ContainsFunc(pictures, isHidden) {
			return t, true
		}
	}
	return thing{}, false
}

// shade follows the light round the thing, as that of a real one would.
func (t thing) shade(scene *image.Gray) float64 {
	around := t.box.Inset(-min(t.box.Dx(), t.box.Dy())).Intersect(scene.Rect)
	var sum, n int
	for y := around.Min.Y; y < around.Max.Y; y += 2 {
		for x := around.Min.X; x < around.Max.X; x += 2 {
			sum += int(scene.Pix[y*scene.Stride+x])
			n++
		}
	}
	light := float64(sum) / float64(n)
	if t.isLighter {
		return min(1.4*light+25, 235)
	}
	return 0.45 * light
}

// cover calls visit with the index and the grey level of each pixel that the thing covers in a scene.
func (t thing) cover(scene *image.Gray, visit func(i int, level uint8)) {
	shade := t.shade(scene)
	size := t.box.Size()
	patch := max(min(size.X, size.Y)/5, 2)
	for down := range size.Y {
		for across := range size.X {
			x, y := float64(2*across+1)/float64(size.X)-1, float64(2*down+1)/float64(size.Y)-1
			if t.isOval && x*x+y*y > 1 {
				continue
			}
			level := shade
			if t.isTextured {
				level *= 1 + 0.2*float64((across/patch+down/patch)%3-1)
			}
			visit(scene.PixOffset(t.box.Min.X+across, t.box.Min.Y+down), uint8(min(level, 255)))
		}
	}
}

// contrast is the mean change to the pixels that the thing covers.
func (t thing) contrast(scene *image.Gray) float64 {
	var sum, n float64
	t.cover(scene, func(i int, level uint8) {
		sum += math.Abs(float64(level) - float64(scene.Pix[i]))
		n++
	})
	return sum / n
}

// A painter puts things into frames.
type painter struct {
	grid   core.Grid
	things []thing
	canvas []uint8
}

// paint returns a copy of a frame, which is valid until the next call.
func (p *painter) paint(frame detect.Frame) detect.Frame {
	if len(frame.Pix) == 0 || len(p.things) == 0 {
		return frame
	}
	p.canvas = append(p.canvas[:0], frame.Pix...)
	scene := grey(frame.Pix, p.grid)
	for _, t := range p.things {
		if t.isThere(frame.Clock) {
			t.cover(scene, func(i int, level uint8) { p.canvas[i] = level })
		}
	}
	frame.Pix = p.canvas
	return frame
}
