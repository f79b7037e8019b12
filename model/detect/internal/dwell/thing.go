package dwell

import (
	"image"
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/light"
)

const (
	// A thing, unlike a change of light, leaves thingLevel unexplained by any gain.
	// Unlike the gap where a thing was, it has thingEdges times the edges.
	thingLevel, thingEdges = 9, 1.5
	// An outline is found between pixels that are outlineStep apart, since a lens blurs
	// it. It takes leastOutline such pairs to go by.
	outlineStep, leastOutline = 2, 8
	// A thing has leastSolid pixels whose neighbours at outlineStep have changed too.
	leastSolid = 6
)

// showsThing compares the window round a changed block with the scene.
func (t *Timer) showsThing(cell int, pix []uint8) bool {
	size := t.grid.Size()
	window := t.grid.Bounds(cell).Inset(-core.BlockSide / 2).Intersect(image.Rect(0, 0, size.X-outlineStep, size.Y-outlineStep))
	return t.unexplained(window, pix) > thingLevel && t.ownsOutline(window, pix) && t.solid(window, pix) &&
		!light.Explains(pix, t.scene, size, window) && light.IsThing(pix, t.scene, size, t.focus, t.grid.Bounds(cell))
}

// unexplained returns the RMS difference of a window from the scene at the best gain.
func (t *Timer) unexplained(window image.Rectangle, pix []uint8) float64 {
	width := t.grid.Size().X
	var now, before, both int
	for y := window.Min.Y; y < window.Max.Y; y++ {
		for i := y*width + window.Min.X; i < y*width+window.Max.X; i++ {
			a, b := int(pix[i]), int(t.scene[i])
			now += a * a
			before += b * b
			both += a * b
		}
	}
	gain := float64(both) / float64(before+1)
	return math.Sqrt((float64(now) - gain*float64(both)) / float64(window.Dx()*window.Dy()))
}

// ownsOutline reports whether the outline of what has changed is in the picture, and
// was not in the scene. That holds on plain ground and on patterned ground alike.
func (t *Timer) ownsOutline(window image.Rectangle, pix []uint8) bool {
	width := t.grid.Size().X
	var pairs, now, before int
	for y := window.Min.Y; y < window.Max.Y; y++ {
		for i := y*width + window.Min.X; i < y*width+window.Max.X; i++ {
			for _, j := range [...]int{i + outlineStep, i + outlineStep*width} {
				stepNow, stepBefore := int(pix[j])-int(pix[i]), int(t.scene[j])-int(t.scene[i])
				if max(stepNow-stepBefore, stepBefore-stepNow) >= changedLevel {
					pairs++
					now += stepNow * stepNow
					before += stepBefore * stepBefore
				}
			}
		}
	}
	return pairs >= leastOutline && float64(now) > thingEdges*float64(before)
}

// solid reports whether what has changed has some body, unlike a thread or a crack of light.
func (t *Timer) solid(window image.Rectangle, pix []uint8) bool {
	width := t.grid.Size().X
	change := func(i int) int { return int(max(pix[i], t.scene[i]) - min(pix[i], t.scene[i])) }
	var total, changed int
	for y := window.Min.Y; y < window.Max.Y; y++ {
		for i := y*width + window.Min.X; i < y*width+window.Max.X; i++ {
			if change(i) >= changedLevel {
				total += change(i)
				changed++
			}
		}
	}
	// A level near the mean leaves out the blur round a thread.
	level := 3 * total / (4 * max(changed, 1))
	inner := window.Inset(outlineStep)
	var count int
	for y := inner.Min.Y; y < inner.Max.Y; y++ {
		for i := y*width + inner.Min.X; i < y*width+inner.Max.X; i++ {
			if min(change(i-outlineStep), change(i+outlineStep), change(i-outlineStep*width), change(i+outlineStep*width)) >= level {
				count++
			}
		}
	}
	return count >= leastSolid
}
