package detect

import (
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
)

const (
	// speedNoise is in pixels a second.
	speedNoise = 3
	// A place reaches placeRadius cells. In its usual speed, the wider
	// neighbourhood counts as priorWeight observations.
	placeRadius, priorWeight = 3.25, 15
	// ordinaryShare of all movement is within one spread above the usual speed.
	ordinaryShare = 0.9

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
	// Speed is the mean logSpeed, and Spread the unit in which one exceeds it.
	Speed  []float32
	Spread float32
	// Traffic is the movement around each cell, as a share of the most.
	Traffic []float32
	// Presence says how odd it is for anything to move at a cell, and Heading
	// how odd each direction is there, one direction after another. Both run
	// from 0 to 1.
	Presence, Heading []float32
}

func learnPlaces(grid core.Grid, takes []*take) places {
	p := places{Speed: usualSpeeds(grid, takes), Presence: oddPresences(grid, takes), Heading: oddHeadings(grid, takes)}
	p.Spread, p.Traffic = speedSpread(takes, p.Speed), countVisits(grid, takes)
	grid.Blur(p.Traffic, 1)
	core.Scale(p.Traffic, 1/(slices.Max(p.Traffic)+negligible))
	return p
}

// excess returns how far a block's logSpeed is above the usual one.
func (p *places) excess(o observation) float32 { return logSpeed(o) - p.Speed[o.Cell] }

func (p *places) oddHeading(o observation) float32 {
	heading, ok := o.heading()
	if !ok {
		return 0
	}
	return p.Heading[heading*len(p.Speed)+int(o.Cell)]
}

// logSpeed is the logarithm of a block's speed, softened near zero, where a
// measurement is mostly noise.
func logSpeed(o observation) float32 { return float32(math.Log(float64(o.speed() + speedNoise))) }

// usualSpeeds returns the mean logSpeed around each cell, which learns the
// perspective. Where little has been seen it leans on a wider neighbourhood,
// and in the end on the whole scene.
func usualSpeeds(grid core.Grid, takes []*take) []float32 {
	sums, weights := make([]float32, grid.Cells()), make([]float32, grid.Cells())
	var sum, weight float64
	for _, t := range takes {
		for _, o := range t.Observations {
			w, speed := o.weight(), logSpeed(o)
			sums[o.Cell] += w * speed
			weights[o.Cell] += w
			sum, weight = sum+float64(w*speed), weight+float64(w)
		}
	}
	usual := make([]float32, grid.Cells())
	for cell := range usual {
		usual[cell] = float32(sum / max(weight, 1e-9))
	}
	s, w := make([]float32, grid.Cells()), make([]float32, grid.Cells())
	for _, sigma := range []float64{2.5 * placeRadius, placeRadius} {
		copy(s, sums)
		copy(w, weights)
		grid.Blur(s, sigma)
		grid.Blur(w, sigma)
		for cell := range usual {
			usual[cell] = (s[cell] + priorWeight*usual[cell]) / (w[cell] + priorWeight)
		}
	}
	return usual
}

// speedSpread returns how far above the usual logSpeed the quickest ordinary
// movement is. A crowd that mills about has a wider spread than one that files past.
func speedSpread(takes []*take, usual []float32) float32 {
	const steps, largest = 200, 2.0
	var histogram [steps]float64
	var total float64
	for _, t := range takes {
		for _, o := range t.Observations {
			excess := (logSpeed(o) - usual[o.Cell]) / largest * steps
			histogram[min(max(int(excess), 0), steps-1)] += float64(o.weight())
			total += float64(o.weight())
		}
	}
	step := 0
	for below := histogram[0]; below < ordinaryShare*total; below += histogram[step] {
		step++
	}
	return float32(step+1) / steps * largest
}

// countVisits returns the weight of the observations at each cell.
func countVisits(grid core.Grid, takes []*take) []float32 {
	counts := make([]float32, grid.Cells())
	for _, t := range takes {
		for _, o := range t.Observations {
			counts[o.Cell] += o.weight()
		}
	}
	return counts
}

// oddPresences compares the traffic at each cell with that where most of it is.
func oddPresences(grid core.Grid, takes []*take) []float32 {
	counts := countVisits(grid, takes)
	traffic := slices.Clone(counts)
	grid.Blur(traffic, placeRadius)
	var total float32
	for _, count := range counts {
		total += count
	}
	typical := core.Dot(counts, traffic) / total
	for cell, seen := range traffic {
		traffic[cell] = oddness(seen, typical, presencePrior, rarePresence, unseenPresence)
	}
	return traffic
}

// headingTraffic returns the traffic around each cell: a row for about each
// direction, and that in all.
func headingTraffic(grid core.Grid, takes []*take, radius float64) (traffic *core.Matrix, total []float32) {
	traffic, total = core.NewMatrix(headings, grid.Cells()), make([]float32, grid.Cells())
	for _, t := range takes {
		for _, o := range t.Observations {
			if heading, ok := o.heading(); ok {
				total[o.Cell] += o.weight()
				for near := heading - 1; near <= heading+1; near++ {
					traffic.Row((near + headings) % headings)[o.Cell] += o.weight()
				}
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
