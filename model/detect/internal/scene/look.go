package scene

import (
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// darkLevel is added to a grey level before its logarithm is taken, since the
	// darkest levels are mostly noise.
	darkLevel = 16
	// leastContrast keeps a bare region's noise from being scaled up. It is in
	// natural logarithms of brightness.
	leastContrast = 0.1
)

// A patch is the pixels of a region.
type patch = [regionPixels]uint8

// A look is a patch as it is compared: the logarithm of its brightness, with a mean
// of zero and an RMS of about one. So neither exposure nor contrast changes it much.
type look [regionPixels]float32

var logarithms = func() (table [256]float32) {
	for level := range table {
		table[level] = float32(math.Log(float64(level) + darkLevel))
	}
	return table
}()

// set makes l the look of a patch. Masked pixels become zero.
func (l *look) set(pixels *patch, masked *[regionPixels]bool) {
	var total, count float32
	for i, p := range pixels {
		if !masked[i] {
			total += logarithms[p]
			count++
		}
	}
	mean := total / max(count, 1)
	clear(l[:])
	for i, p := range pixels {
		if !masked[i] {
			l[i] = logarithms[p] - mean
		}
	}
	core.Scale(l[:], 1/scalar.Sqrt(l.energy()/max(count, 1)+leastContrast*leastContrast))
}

func (l *look) energy() float32 { return core.Dot(l[:], l[:]) }

// distance returns the RMS difference between two looks.
func (l *look) distance(other *look) float32 {
	return l.distanceGiven(other, l.energy()+other.energy())
}

// distanceGiven is distance, given the sum of the two looks' energies.
func (l *look) distanceGiven(other *look, energies float32) float32 {
	return scalar.Sqrt(max(0, energies-2*core.Dot(l[:], other[:])) / regionPixels)
}

// largestChange returns the largest RMS difference of any tile between two looks.
func (l *look) largestChange(other *look) float32 {
	const across = regionSide / tileSide
	var squares [across * across]float32
	for y := range regionSide {
		tiles := squares[y/tileSide*across:][:across]
		for x := range regionSide {
			d := l[y*regionSide+x] - other[y*regionSide+x]
			tiles[x/tileSide] += d * d
		}
	}
	return scalar.Sqrt(slices.Max(squares[:]) / tilePixels)
}
