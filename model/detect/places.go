package detect

import (
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
)

const (
	// A place reaches placeRadius cells.
	placeRadius = 3.25

	// Something is odd when it is many times rarer than expected: from the first
	// of these factors, and fully at the second. The prior is added to both
	// counts, so that a small sample finds nothing odd.
	rarePresence, unseenPresence, presencePrior = 100, 500, 20
	rareHeading, unseenHeading, headingPrior    = 15, 40, 30

	// headings is how many directions are told apart.
	headings = 8
)

// places holds what is usual at each cell.
type places struct {
	// Speed is of the logSpeed.
	Speed, Bulk, Flatness gauge
	// Traffic is the movement around each cell, as a share of the most.
	Traffic []float32
	// Presence says how odd it is for anything to move at a cell, Stay for anything
	// to overstay there, and Heading how odd each direction is, one direction after
	// another. They run from 0 to 1.
	Presence, Stay, Heading []float32
}

func learnPlaces(grid core.Grid, takes []*take) places {
	p := places{
		Speed: learnGauge(grid, takes, (*observation).logSpeed, 0.1),
		Bulk:  learnGauge(grid, takes, (*observation).bulk, 0.2), Flatness: learnGauge(grid, takes, (*observation).flatness, 0.05),
		Traffic: countVisits(grid, takes), Stay: slices.Repeat([]float32{1}, grid.Cells()), Heading: oddHeadings(grid, takes),
	}
	p.Presence = oddPresences(grid, p.Traffic)
	grid.Blur(p.Traffic, 1)
	core.Scale(p.Traffic, 1/(slices.Max(p.Traffic)+negligible))
	return p
}

func (p *places) valid(cells int) bool {
	return p.Speed.valid(cells) && p.Bulk.valid(cells) && p.Flatness.valid(cells) &&
		len(p.Traffic) == cells && len(p.Presence) == cells && len(p.Stay) == cells && len(p.Heading) == headings*cells &&
		core.Finite(slices.Concat(p.Traffic, p.Presence, p.Stay, p.Heading))
}

func (p *places) oddHeading(o *observation) float32 {
	heading, ok := o.heading()
	if !ok {
		return 0
	}
	return p.Heading[heading*len(p.Presence)+int(o.Cell)]
}

// countVisits returns the weight of the observations at each cell.
func countVisits(grid core.Grid, takes []*take) []float32 {
	counts := make([]float32, grid.Cells())
	for o, weight := range thinned(takes) {
		counts[o.Cell] += weight
	}
	return counts
}

// oddPresences compares the traffic at each cell with that where most of it is.
func oddPresences(grid core.Grid, counts []float32) []float32 {
	traffic := slices.Clone(counts)
	grid.Blur(traffic, placeRadius)
	typical := core.Dot(counts, traffic) / (sum(counts) + negligible)
	for cell, seen := range traffic {
		traffic[cell] = oddness(seen, typical, presencePrior, rarePresence, unseenPresence)
	}
	return traffic
}

// headingTraffic returns the traffic around each cell: a row for about each
// direction, and that in all.
func headingTraffic(grid core.Grid, takes []*take, radius float64) (traffic *core.Matrix, total []float32) {
	traffic, total = core.NewMatrix(headings, grid.Cells()), make([]float32, grid.Cells())
	for o, weight := range thinned(takes) {
		if heading, ok := o.heading(); ok {
			total[o.Cell] += weight
			for near := heading - 1; near <= heading+1; near++ {
				traffic.Row((near + headings) % headings)[o.Cell] += weight
			}
		}
	}
	grid.Blur(total, radius)
	for heading := range headings {
		grid.Blur(traffic.Row(heading), radius)
	}
	return traffic, total
}

// oddHeadings compares the traffic in about each direction with all at that cell.
func oddHeadings(grid core.Grid, takes []*take) []float32 {
	traffic, total := headingTraffic(grid, takes, placeRadius)
	for heading := range headings {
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
