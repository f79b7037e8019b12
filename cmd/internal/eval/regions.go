package eval

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
)

const (
	// leastOverlap is β, the intersection over union at which two regions match.
	leastOverlap = 0.1
	// trackShare is α, the share of a track's regions that must be detected.
	trackShare = 0.1
	// The thresholds are 2^(k/levelsPerOctave), round 1.
	levels, levelsPerOctave = 96, 8
)

// Regions measures by the region-based and track-based detection criteria
// (Ramachandra and Jones, WACV 2020). A true region is a connected part of a mask,
// and a detected one a connected group of blocks over the threshold. Masks do not
// name tracks, so a region continues that of the previous frame which it overlaps most.
type Regions struct {
	frames int
	false  [levels]int
	tracks []*track
	// previous holds the track at each pixel of the last mask.
	previous []*track
}

type track struct {
	regions int
	found   [levels]int
}

// A truth is one region of a mask.
type truth struct {
	track *track
	area  int
	// cells holds its pixels in each cell.
	cells map[int]int
}

// Cut says that the next frame is of another clip.
func (r *Regions) Cut() { r.previous = nil }

// Add records a frame, given a mask of any size that is bright on its anomalies.
func (r *Regions) Add(grid core.Grid, blocks []detect.BlockScore, mask image.Image) {
	r.frames++
	size, marked := mask.Bounds().Size(), markedPixels(mask)
	cellAreas := make([]int, grid.Cells())
	for i := range marked {
		cellAreas[cellOf(grid, size, i)]++
	}
	truths := r.follow(grid, size, marked)

	for level := range levels {
		threshold, flagged := float32(math.Exp2(float64(level-levels/2)/levelsPerOctave)), make([]bool, grid.Cells())
		for _, b := range blocks {
			flagged[b.Cell] = b.Score > threshold
		}
		found := make([]bool, len(truths))
		for _, cells := range components(flagged, grid.Cols) {
			var matched bool
			for i, t := range truths {
				var area, shared int
				for _, cell := range cells {
					area, shared = area+cellAreas[cell], shared+t.cells[cell]
				}
				if float64(shared) >= leastOverlap*float64(area+t.area-shared) {
					matched, found[i] = true, true
				}
			}
			if !matched {
				r.false[level]++
			}
		}
		for i, t := range truths {
			if found[i] {
				t.track.found[level]++
			}
		}
	}
}

// follow finds a mask's regions, and gives each to a track.
func (r *Regions) follow(grid core.Grid, size image.Point, marked []bool) (truths []truth) {
	current := make([]*track, len(marked))
	for _, pixels := range components(marked, size.X) {
		t, overlaps := truth{area: len(pixels), cells: map[int]int{}}, map[*track]int{}
		for _, i := range pixels {
			t.cells[cellOf(grid, size, i)]++
			if len(r.previous) == len(marked) && r.previous[i] != nil {
				overlaps[r.previous[i]]++
				if overlaps[r.previous[i]] > overlaps[t.track] {
					t.track = r.previous[i]
				}
			}
		}
		if t.track == nil {
			t.track = new(track)
			r.tracks = append(r.tracks, t.track)
		}
		for _, i := range pixels {
			current[i] = t.track
		}
		t.track.regions++
		truths = append(truths, t)
	}
	r.previous = current
	return truths
}

// A point of the curve has the false regions a frame, and the shares that are detected.
type point struct{ falseRate, regions, tracks float64 }

// curve returns the point of each threshold, by their false regions.
func (r *Regions) curve() (curve []point) {
	var regions int
	for _, t := range r.tracks {
		regions += t.regions
	}
	for level := levels - 1; level >= 0; level-- {
		p := point{falseRate: float64(r.false[level]) / float64(r.frames)}
		for _, t := range r.tracks {
			p.regions += float64(t.found[level]) / float64(regions)
			if float64(t.found[level]) >= trackShare*float64(t.regions) {
				p.tracks += 1 / float64(len(r.tracks))
			}
		}
		curve = append(curve, p)
	}
	slices.SortStableFunc(curve, func(a, b point) int { return cmp.Compare(a.falseRate, b.falseRate) })
	return curve
}

// Criteria returns RBDC and TBDC: the areas under the shares of regions and of tracks that
// are detected, from none to one false region a frame. Regions merge as the threshold
// falls, so it takes the running best: the highest share at each rate or below.
func (r *Regions) Criteria() (rbdc, tbdc float64) {
	var best point
	for _, p := range append(r.curve(), point{falseRate: 1}) {
		width := min(p.falseRate, 1) - best.falseRate
		rbdc += width * best.regions
		tbdc += width * best.tracks
		best = point{min(p.falseRate, 1), max(best.regions, p.regions), max(best.tracks, p.tracks)}
	}
	return rbdc, tbdc
}

// TrapezoidCriteria is [Regions.Criteria] by the trapezoid rule, with no running best. The
// last point under one false region a frame is carried on to that rate.
func (r *Regions) TrapezoidCriteria() (rbdc, tbdc float64) {
	var last point
	for _, p := range r.curve() {
		if p.falseRate > 1 {
			break
		}
		width := p.falseRate - last.falseRate
		rbdc += width * (last.regions + p.regions) / 2
		tbdc += width * (last.tracks + p.tracks) / 2
		last = p
	}
	rest := 1 - last.falseRate
	return rbdc + rest*last.regions, tbdc + rest*last.tracks
}

// components returns the groups of marked elements that touch, even at a corner.
func components(marked []bool, width int) (groups [][]int) {
	left := slices.Clone(marked)
	for start := range left {
		if !left[start] {
			continue
		}
		group := []int{start}
		left[start] = false
		for i := 0; i < len(group); i++ {
			x, y := group[i]%width, group[i]/width
			for row := max(y-1, 0); row <= min(y+1, len(left)/width-1); row++ {
				for near := row*width + max(x-1, 0); near <= row*width+min(x+1, width-1); near++ {
					if left[near] {
						left[near], group = false, append(group, near)
					}
				}
			}
		}
		groups = append(groups, group)
	}
	return groups
}
