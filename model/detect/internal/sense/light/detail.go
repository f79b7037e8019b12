// Package light tells a change of light from a thing, by the fine detail that a thing has.
package light

import (
	"image"
	"math"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

// Detail is measured by second differences of the logarithm of brightness, in a sharp picture.
const (
	// A block has detail if their RMS reaches detailShare of its contrast with the
	// background, brought within leastDetail and ampleDetail.
	detailShare, leastDetail, ampleDetail = 0.25, 0.04, 0.09
	// A patch is blurred if their RMS is under leastSharpness of the first differences'.
	leastSharpness = 0.42
	// No shadow lowers the logarithm of brightness by deepestShadow.
	deepestShadow = 1.4
	// sharpScene is that ratio for a whole picture that is in focus.
	sharpScene = 0.8
)

// Logarithms holds that of each grey level. In them a change of light adds, whatever it falls on.
var Logarithms = func() (table [256]float32) {
	const dark = 8 // grey levels that are mostly noise
	for level := range table {
		table[level] = float32(math.Log(float64(level + dark)))
	}
	return table
}()

// Focus returns how sharp a camera's picture is, up to 1. In a soft one, things are soft too.
func Focus(background []uint8, size image.Point) float32 {
	const stride = 7 // pixels between samples
	var slopes, bends float32
	for i := size.X; i < len(background)-size.X; i += stride {
		// At the sides, the next pixel is of another row.
		if x := i % size.X; x == 0 || x == size.X-1 {
			continue
		}
		for _, step := range [...]int{1, size.X} {
			a, b := Logarithms[background[i-step]], Logarithms[background[i+step]]
			bend := a + b - 2*Logarithms[background[i]]
			slopes += (a - b) * (a - b)
			bends += bend * bend
		}
	}
	return min(1, scalar.Sqrt(bends/(slopes+scalar.Negligible))/sharpScene)
}

// A Sight is what a block of foreground shows.
type Sight int

// The sights.
const (
	// Thing is what differs from the background in fine detail.
	Thing Sight = iota
	// NoThing is moving light, which changes the picture smoothly, or what is on the lens,
	// which is out of focus and bright in the camera's lamp.
	NoThing
	// Flat is a block with no detail of its own. It may be a thing's flat inside, or where one was.
	Flat
)

// Look says what a block shows, in a picture of some size and focus.
func Look(pix, background []uint8, size image.Point, focus float32, block image.Rectangle) Sight {
	block = block.Intersect(image.Rectangle{Max: size}.Inset(1))
	var gain, contrast, slopes, bends, newBends float32
	for y := block.Min.Y; y < block.Max.Y; y++ {
		// Half the pixels will do, in a chequer.
		for i := y*size.X + block.Min.X + y%2; i < y*size.X+block.Max.X; i += 2 {
			now, before := Logarithms[pix[i]], Logarithms[background[i]]
			gain += now - before
			contrast += (now - before) * (now - before)
			for _, step := range [...]int{1, size.X} {
				a, b := Logarithms[pix[i-step]], Logarithms[pix[i+step]]
				bend := a + b - 2*now
				newBend := bend - (Logarithms[background[i-step]] + Logarithms[background[i+step]] - 2*before)
				slopes += (a - b) * (a - b)
				bends += bend * bend
				newBends += newBend * newBend
			}
		}
	}
	const samples = core.BlockSide * core.BlockSide / 2
	sharpness := focus * leastSharpness
	needed := focus * focus * scalar.Clamp(detailShare*scalar.Sqrt(contrast/samples), leastDetail, ampleDetail)
	needed *= needed * samples
	switch {
	case newBends < needed && gain < -deepestShadow*samples:
		return Flat
	case newBends < needed, gain > 0 && slopes > needed && bends < sharpness*sharpness*slopes:
		return NoThing
	case bends < needed:
		return Flat
	}
	return Thing
}

// Shade returns about how much brighter a block is than the background, in grey levels.
func Shade(pix, background []uint8, width int, block image.Rectangle) float32 {
	// Its diagonal meets every row and column.
	var total int
	for step := range core.BlockSide {
		i := (block.Min.Y+step)*width + block.Min.X + step
		total += int(pix[i]) - int(background[i])
	}
	return float32(total) / core.BlockSide
}
