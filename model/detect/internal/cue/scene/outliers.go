package scene

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/internal/outlier"
)

const (
	// What has been unexplained at a place for backlogSamples is no news. After a gap of
	// hours, neither is what the first minute shows.
	backlogSamples, resumeFor = 900, time.Minute
	// A tile is part of what is unexplained if it has tileShare of the energy of the
	// strongest one in a pool.
	tileShare = 0.25
)

// A Method holds what a study of the cue may vary.
type Method struct {
	// SpatialWeight is that of a tile's edge to each of its four neighbours.
	SpatialWeight float32
	// BuildUp is how long an outlier takes to grow, so that what passes counts for little. It
	// sets the weight of a tile's edge to the sample before, which is at least 1 unless it is zero.
	BuildUp time.Duration
	// Lambda is λ for each pixel: how much of a residual is noise.
	Lambda float32
}

// DefaultMethod returns the whole method.
func DefaultMethod() Method {
	return Method{SpatialWeight: 0.05, BuildUp: 14 * time.Second, Lambda: 0.002}
}

// An outlierMap holds what the dictionaries of one scale leave unexplained, and lasts.
type outlierMap struct {
	method Method
	tiles  image.Point
	kind   kind
	// The graph's nodes are the tiles of the sample before, which are fixed, and then those of
	// this one. It was built for samples that are so far apart.
	graph               graph.Graph
	apart               time.Duration
	step                outlier.Step
	residuals, outliers *core.Matrix
	// targets has the index among the residuals of each pixel of each block, and shares
	// holds one over the number of blocks that cover such an index.
	targets [][pixels]int32
	shares  []float32
	// energies holds the mean square of each tile's outlier.
	energies []float32
	// backlog is the slow mean of each pool's outliers, and resuming how much longer it keeps up.
	backlog  []float32
	resuming time.Duration
	// news is by how much the pools that a tile is part of exceed their backlog.
	news []float32
	// rises is by how much each pool does.
	rises []float32
}

func newOutlierMap(tiles image.Point, k kind, corners []image.Point, m Method) *outlierMap {
	n, each := tiles.X*tiles.Y, k.tileSide*k.tileSide
	o := &outlierMap{
		method: m, tiles: tiles, kind: k, step: outlier.Step{Lambda: m.Lambda * float32(k.tileSide), Mu: 1},
		residuals: core.NewMatrix(2*n, each), outliers: core.NewMatrix(2*n, each), shares: make([]float32, 2*n*each),
		energies: make([]float32, n), backlog: make([]float32, n), news: make([]float32, n),
	}
	for _, corner := range corners {
		var targets [pixels]int32
		for i := range targets {
			at := corner.Add(image.Pt(i%side, i/side))
			tile, within := at.Div(k.tileSide), at.Mod(image.Rect(0, 0, k.tileSide, k.tileSide))
			targets[i] = int32((n+tile.Y*tiles.X+tile.X)*each + within.Y*k.tileSide + within.X)
			o.shares[targets[i]]++
		}
		o.targets = append(o.targets, targets)
	}
	for i, count := range o.shares {
		o.shares[i] = 1 / max(count, 1)
	}
	return o
}

func (o *outlierMap) begin() { clear(o.residuals.Data) }

// add takes in the residual of a block.
func (o *outlierMap) add(block int, residual *look) {
	for i, at := range &o.targets[block] {
		o.residuals.Data[at] += o.shares[at] * residual[i]
	}
}

// resume says that the last sample was of another time.
func (o *outlierMap) resume() {
	clear(o.outliers.Data)
	o.resuming = resumeFor
}

// advance takes one outlier step, for a sample that stands for some footage.
func (o *outlierMap) advance(elapsed time.Duration) {
	if elapsed != o.apart {
		o.connect(elapsed)
	}
	n := len(o.energies)
	copy(o.outliers.Data, o.outliers.Data[n*o.outliers.Cols:])
	o.step.Take(o.outliers, o.residuals, &o.graph, n)
	for tile := range o.energies {
		vector := o.outliers.Row(n + tile)
		o.energies[tile] = core.Dot(vector, vector) / float32(len(vector))
	}
	o.findNews()
	if o.kind.isLearned {
		o.discount()
	}
	o.resuming = max(0, o.resuming-elapsed)
}

func (o *outlierMap) connect(apart time.Duration) {
	o.apart = apart
	n := len(o.energies)
	o.graph.Reset()
	o.graph.AddNodes(2 * n)
	for tile := range n {
		if o.method.BuildUp > 0 {
			o.graph.Connect(n+tile, tile, max(1, float32(o.method.BuildUp)/float32(apart)))
		}
		if tile%o.tiles.X > 0 {
			o.graph.Connect(n+tile, n+tile-1, o.method.SpatialWeight)
		}
		if tile >= o.tiles.X {
			o.graph.Connect(n+tile, n+tile-o.tiles.X, o.method.SpatialWeight)
		}
	}
}

// findNews pools the tiles. A pool's news goes to those that carry it, so that a box is round the thing.
func (o *outlierMap) findNews() {
	clear(o.news)
	o.rises = o.rises[:0]
	pool := o.kind.pool
	for top := range o.tiles.Y - pool + 1 {
		for left := range o.tiles.X - pool + 1 {
			first := top*o.tiles.X + left
			var total, largest float32
			for row := range pool {
				for _, energy := range o.energies[first+row*o.tiles.X:][:pool] {
					total += energy
					if energy > largest {
						largest = energy
					}
				}
			}
			news := o.overBacklog(first, scalar.Sqrt(total)/float32(pool))
			o.rises = append(o.rises, max(0, news))
			for row := 0; row < pool && news > 0; row++ {
				for tile := first + row*o.tiles.X; tile < first+row*o.tiles.X+pool; tile++ {
					if o.energies[tile] >= tileShare*largest && news > o.news[tile] {
						o.news[tile] = news
					}
				}
			}
		}
	}
}

// discount takes off the news that most pools share. Fog or rain changes each of the network's vectors,
// where a look at pixels has had its contrast drawn in.
func (o *outlierMap) discount() {
	shared := core.Quantile(o.rises, 0.5)
	for tile := range o.news {
		o.news[tile] -= shared
	}
}

// overBacklog adds a pool's outlier to its backlog, and returns by how much it exceeds that.
func (o *outlierMap) overBacklog(pool int, outlier float32) float32 {
	if o.resuming > 0 {
		o.backlog[pool] = outlier
	}
	o.backlog[pool] = scalar.Flush(o.backlog[pool] + (outlier-o.backlog[pool])/backlogSamples)
	return outlier - o.backlog[pool]
}
