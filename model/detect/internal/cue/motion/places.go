package motion

import (
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/internal/raster"
)

const (
	// A place reaches placeRadius cells.
	placeRadius = 3.25

	// Something is odd when it is many times rarer than expected: from the first
	// of these factors, and fully at the second. The prior is added to both
	// counts, so that a small sample finds nothing odd.
	rarePresence, unseenPresence, presencePrior = 150, 450, 2
	rareHeading, unseenHeading, headingPrior    = 15, 40, 30
)

// places holds what is usual at each cell.
type places struct {
	// Speed is of the LogSpeed.
	Speed, Bulk, Flatness spreadMap
	// Traffic is the movement around each cell, as a share of the most.
	Traffic []float32
	// Presence says how odd it is for anything to move at a cell, and Heading how odd
	// each direction is, one direction after another. They run from 0 to 1.
	Presence, Heading []float32
}

func learnPlaces(grid core.Grid, segments []*flow.Segment) places {
	p := places{
		Speed:    learnSpreadMap(grid, segments, (*flow.Observation).LogSpeed, 0.1),
		Bulk:     learnSpreadMap(grid, segments, (*flow.Observation).LogBulk, 0.2),
		Flatness: learnSpreadMap(grid, segments, (*flow.Observation).LevelShare, 0.05),
		Traffic:  countVisits(grid, segments), Heading: oddHeadings(grid, segments),
	}
	p.Presence = oddPresences(grid, p.Traffic)
	raster.Blur(grid, p.Traffic, 1)
	core.Scale(p.Traffic, 1/(slices.Max(p.Traffic)+scalar.Negligible))
	return p
}

func (p *places) valid(cells int) bool {
	return p.Speed.valid(cells) && p.Bulk.valid(cells) && p.Flatness.valid(cells) &&
		len(p.Traffic) == cells && len(p.Presence) == cells && len(p.Heading) == flow.Headings*cells &&
		core.Finite(slices.Concat(p.Traffic, p.Presence, p.Heading))
}

func (p *places) oddHeading(o *flow.Observation) float32 {
	heading, ok := o.Heading()
	if !ok {
		return 0
	}
	return p.Heading[heading*len(p.Presence)+int(o.Cell)]
}

// countVisits returns the weight of the observations at each cell.
func countVisits(grid core.Grid, segments []*flow.Segment) []float32 {
	counts := make([]float32, grid.Cells())
	for o, weight := range thinned(segments) {
		counts[o.Cell] += weight
	}
	return counts
}

// oddPresences compares the traffic at each cell with that where most of it is.
func oddPresences(grid core.Grid, counts []float32) []float32 {
	traffic := slices.Clone(counts)
	raster.Blur(grid, traffic, placeRadius)
	typical := core.Dot(counts, traffic) / (scalar.Sum(counts) + scalar.Negligible)
	for cell, seen := range traffic {
		traffic[cell] = oddness(seen, typical, presencePrior, rarePresence, unseenPresence)
	}
	return traffic
}

// headingTraffic returns the traffic around each cell: a row for about each
// direction, and that in all.
func headingTraffic(grid core.Grid, segments []*flow.Segment, radius float64) (traffic *core.Matrix, total []float32) {
	traffic, total = core.NewMatrix(flow.Headings, grid.Cells()), make([]float32, grid.Cells())
	for o, weight := range thinned(segments) {
		if heading, ok := o.Heading(); ok {
			total[o.Cell] += weight
			for near := heading - 1; near <= heading+1; near++ {
				traffic.Row((near + flow.Headings) % flow.Headings)[o.Cell] += weight
			}
		}
	}
	raster.Blur(grid, total, radius)
	for heading := range flow.Headings {
		raster.Blur(grid, traffic.Row(heading), radius)
	}
	return traffic, total
}

// oddHeadings compares the traffic in about each direction with all at that cell.
func oddHeadings(grid core.Grid, segments []*flow.Segment) []float32 {
	traffic, total := headingTraffic(grid, segments, placeRadius)
	for heading := range flow.Headings {
		row := traffic.Row(heading)
		for cell, seen := range row {
			row[cell] = oddness(seen, total[cell], headingPrior, rareHeading, unseenHeading)
		}
	}
	return traffic.Data
}

// oddness rises from 0 to 1 as seen falls from low to high times below expected.
func oddness(seen, expected, prior, low, high float32) float32 {
	rarity := math.Log(float64((expected+prior)/(seen+prior)/low)) / math.Log(float64(high/low))
	return float32(min(max(rarity, 0), 1))
}
