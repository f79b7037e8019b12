package health

import (
	"image"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// A signature has an orientation for each square of squareSide pixels.
	squareSide = 4
	// gradientNoise is the step in grey levels, over two pixels, that gives half an edge.
	gradientNoise = 4
	// Signatures are compared in signatureTiles² tiles. One whose orientations vary by
	// much less than leastVariance matches nothing.
	signatureTiles = 4
	leastVariance  = 0.01

	// Two pictures are of one view if sameTiles of them correlate by sameTile. So most
	// of the view may be hidden.
	sameTiles, sameTile = 3, 0.45
	// A picture has held steady if half its detailed tiles correlate by steadyTile.
	steadyTile = 0.6
)

// A Signature says which way the edges lie all over a picture: for each square, the
// cosine and the sine of twice their angle, times how clear they are. It does not
// say which side of an edge is brighter, so it holds from day to infrared.
type Signature []float32

func newSignature(grid core.Grid) Signature {
	return make(Signature, 2*grid.Cells()*blockPixels/(squareSide*squareSide))
}

// read sets the signature of a picture. Ignored cells get no edges.
func (s Signature) read(grid core.Grid, pix []uint8, ignored []bool) {
	size := grid.Size()
	cols := size.X / squareSide
	for square := range len(s) / 2 {
		left, top := square%cols*squareSide, square/cols*squareSide
		s[2*square], s[2*square+1] = 0, 0
		if ignored[top/core.BlockSide*grid.Cols+left/core.BlockSide] {
			continue
		}
		var xx, yy, xy int
		for y := max(top, 1); y < min(top+squareSide, size.Y-1); y++ {
			for i := y*size.X + max(left, 1); i < y*size.X+min(left+squareSide, size.X-1); i++ {
				across, down := int(pix[i+1])-int(pix[i-1]), int(pix[i+size.X])-int(pix[i-size.X])
				xx += across * across
				yy += down * down
				xy += across * down
			}
		}
		energy := float32(xx + yy + squareSide*squareSide*gradientNoise*gradientNoise)
		s[2*square], s[2*square+1] = float32(xx-yy)/energy, float32(2*xy)/energy
	}
}

// matching counts the tiles in which two signatures correlate by at least so much.
func (s Signature) matching(grid core.Grid, other Signature, least float32) (count int) {
	if len(other) != len(s) {
		return 0
	}
	squares := grid.Size().Div(squareSide)
	for row := range signatureTiles {
		for col := range signatureTiles {
			tile := image.Rect(col*squares.X, row*squares.Y, (col+1)*squares.X, (row+1)*squares.Y)
			tile.Min, tile.Max = tile.Min.Div(signatureTiles), tile.Max.Div(signatureTiles)
			if s.correlation(other, tile, squares.X) >= least {
				count++
			}
		}
	}
	return count
}

// correlation takes off a tile's mean orientation, since any two views of level
// lines would share that.
func (s Signature) correlation(other Signature, tile image.Rectangle, cols int) float32 {
	var ownSum, otherSum [2]float32
	var own, others, both float32
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		for i := 2 * (y*cols + tile.Min.X); i < 2*(y*cols+tile.Max.X); i++ {
			ownSum[i%2] += s[i]
			otherSum[i%2] += other[i]
			own += s[i] * s[i]
			others += other[i] * other[i]
			both += s[i] * other[i]
		}
	}
	n := float32(tile.Dx() * tile.Dy())
	own -= core.Dot(ownSum[:], ownSum[:]) / n
	others -= core.Dot(otherSum[:], otherSum[:]) / n
	both -= core.Dot(ownSum[:], otherSum[:]) / n
	return both / (scalar.Sqrt(max(own*others, 0)) + leastVariance*n)
}

func (s Signature) sameView(grid core.Grid, other Signature) bool {
	return s.matching(grid, other, sameTile) >= sameTiles
}

func (s Signature) steadySince(grid core.Grid, earlier Signature) bool {
	return 2*s.matching(grid, earlier, steadyTile) >= s.matching(grid, s, steadyTile)
}
