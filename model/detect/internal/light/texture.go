// Package light tells a change of light from a thing: light that falls on a surface
// leaves its texture in place, and a thing hides it.
package light

import "image"

const (
	// A pixel has changed when it is changedLevel grey levels from the background.
	changedLevel = 12
	// A step is the difference between two pixels stepLength apart. One of less than
	// leastStep grey levels, in either light, may be noise.
	stepLength, leastStep = 2, 4
	// The texture is in place if keptShare of at least leastSteps are. By chance about a
	// fifth are.
	leastSteps, keptShare = 12, 0.55
)

// Explains reports whether the changed pixels of a window still show the background's
// texture. Where the background has none, it cannot tell, and reports false.
func Explains(pix, background []uint8, size image.Point, window image.Rectangle) bool {
	window = window.Intersect(image.Rect(0, 0, size.X-stepLength, size.Y-stepLength))
	var steps, kept int
	for y := window.Min.Y; y < window.Max.Y; y++ {
		for i := y*size.X + window.Min.X; i < y*size.X+window.Max.X; i++ {
			now, before := int(pix[i]), int(background[i])
			if abs(now-before) < changedLevel {
				continue
			}
			for _, j := range [...]int{i + stepLength, i + stepLength*size.X} {
				// The steps are multiplied by the brightness before, to save a division.
				step := int(background[j]) - before
				expected, found := step*now, (int(pix[j])-now)*before
				if abs(step) < leastStep || abs(expected) < leastStep*before {
					continue
				}
				steps++
				if 2*abs(found-expected) <= abs(expected) {
					kept++
				}
			}
		}
	}
	return steps >= leastSteps && float64(kept) >= keptShare*float64(steps)
}

func abs(x int) int { return max(x, -x) }
