package scene

import (
	"image"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/internal/outlier"
)

// poolReach is how far around a tile its strength is gathered, in tiles. The window
// is about a region, so that a person outweighs a bright mug.
const poolReach = 3

// A Method holds what a study of the cue may vary.
type Method struct {
	// SpatialWeight is that of a tile's edge to each of its four neighbours, and
	// TemporalWeight that of its edge to the sample before.
	SpatialWeight, TemporalWeight float32
	// Lambda is λ: the length up to which a tile's residual is noise.
	Lambda float32
}

// DefaultMethod returns the whole method. The temporal edges make an outlier take
// about 15 seconds to build up, so that what passes counts for little.
func DefaultMethod() Method {
	return Method{SpatialWeight: 0.05, TemporalWeight: 7, Lambda: 0.2}
}

// An outlierMap holds what the dictionaries leave unexplained, and lasts.
type outlierMap struct {
	// tiles is the size of the thumbnail in tiles. The graph's nodes are the tiles
	// of the sample before, which are fixed, and then those of this one.
	tiles               image.Point
	graph               *graph.Graph
	step                outlier.Step
	residuals, outliers *core.Matrix
	// places maps a pixel of the thumbnail to its index in a sample's rows, and
	// shares holds one over the number of regions that cover it.
	places []int
	shares []float32
	// energies holds the mean square of each tile's outlier.
	energies []float32
}

func newOutlierMap(t *thumbnail, m Method) *outlierMap {
	tiles := t.size.Div(tileSide)
	n := tiles.X * tiles.Y
	o := &outlierMap{
		tiles: tiles, graph: graph.New(2 * n), step: outlier.Step{Lambda: m.Lambda, Mu: 1},
		residuals: core.NewMatrix(2*n, tilePixels), outliers: core.NewMatrix(2*n, tilePixels), energies: make([]float32, n),
	}
	for tile := range n {
		o.graph.Connect(n+tile, tile, m.TemporalWeight)
		if tile%tiles.X > 0 {
			o.graph.Connect(n+tile, n+tile-1, m.SpatialWeight)
		}
		if tile >= tiles.X {
			o.graph.Connect(n+tile, n+tile-tiles.X, m.SpatialWeight)
		}
	}
	corners := t.regions()
	for i := range t.pix {
		at := image.Pt(i%t.size.X, i/t.size.X)
		tile := at.Y/tileSide*tiles.X + at.X/tileSide
		o.places = append(o.places, (n+tile)*tilePixels+at.Y%tileSide*tileSide+at.X%tileSide)
		var covering float32
		for _, corner := range corners {
			if at.In(squareAt(corner)) {
				covering++
			}
		}
		o.shares = append(o.shares, 1/covering)
	}
	return o
}

func squareAt(corner image.Point) image.Rectangle {
	return image.Rect(0, 0, regionSide, regionSide).Add(corner)
}

// advance takes one outlier step, on the mean of the regions' residuals.
func (o *outlierMap) advance(regions []*region) {
	clear(o.residuals.Data)
	width := o.tiles.X * tileSide
	for _, r := range regions {
		for y := range regionSide {
			start := (r.corner.Y+y)*width + r.corner.X
			for x, residual := range r.residual[y*regionSide:][:regionSide] {
				o.residuals.Data[o.places[start+x]] += o.shares[start+x] * residual
			}
		}
	}
	n := len(o.energies)
	copy(o.outliers.Data, o.outliers.Data[n*tilePixels:])
	o.step.Take(o.outliers, o.residuals, o.graph, n)
	for tile := range o.energies {
		vector := o.outliers.Row(n + tile)
		o.energies[tile] = core.Dot(vector, vector) / tilePixels
	}
}

// around returns the mean and the largest energy of the tiles near one. Near the
// border the window moves inwards, so that all have one size.
func (o *outlierMap) around(tile int) (mean, largest float32) {
	side := 2*poolReach + 1
	left := min(max(tile%o.tiles.X-poolReach, 0), o.tiles.X-side)
	top := min(max(tile/o.tiles.X-poolReach, 0), o.tiles.Y-side)
	var total float32
	for row := top; row < top+side; row++ {
		for _, energy := range o.energies[row*o.tiles.X+left:][:side] {
			total += energy
			if energy > largest {
				largest = energy
			}
		}
	}
	return total / float32(side*side), largest
}
