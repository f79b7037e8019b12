package detect

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
)

const (
	// stayInterval is how often the picture is checked for things that stay.
	stayInterval = time.Second
	// Anything may stay for leastPatience. After longestStay it is part of the scene.
	leastPatience, longestStay = 25 * time.Second, 10 * time.Minute
	// patienceMemory is the time constant with which a place forgets its stays.
	patienceMemory = 48 * time.Hour

	// A block has changed when its pixels differ by changedLevel on average.
	changedLevel = 16
	// A thing, unlike a change of light, leaves thingLevel unexplained by any gain.
	// Unlike the gap where a thing was, it has thingEdges times the edges.
	thingLevel, thingEdges = 9, 1.5
)

// stays times things that come into the picture and remain, such as a left bag or
// someone who stands about. The tracker soon takes them for background, so this
// keeps a longer memory of the scene.
type stays struct {
	grid    core.Grid
	ignored []bool
	// scene is the picture with nothing in it. Where that has changed, former has
	// how it was, so that a change back is no arrival. Last is the last one checked.
	scene, former, last []uint8
	known               bool
	// Checks are up to 0.3 s early or late, or a regular traffic could seem to stand still.
	due, skew time.Duration

	// dwell is how long something has been at each cell, and patience how long it
	// may be. Places where things often stay earn more.
	dwell, patience                  []time.Duration
	fromScene, fromFormer, sinceLast []int32
	// overstayed lists the cells that are past their patience.
	overstayed []uint16
}

func newStays(grid core.Grid, ignored []bool) *stays {
	cells := grid.Cells()
	return &stays{
		grid: grid, ignored: ignored,
		scene: make([]uint8, cells*blockPixels), former: make([]uint8, cells*blockPixels), last: make([]uint8, cells*blockPixels),
		dwell: make([]time.Duration, cells), patience: make([]time.Duration, cells), overstayed: make([]uint16, 0, cells),
		fromScene: make([]int32, cells), fromFormer: make([]int32, cells), sinceLast: make([]int32, cells),
	}
}

// forget makes whatever is in the next picture part of the scene.
func (s *stays) forget() {
	s.known, s.overstayed = false, s.overstayed[:0]
	clear(s.dwell)
}

// watch takes in a frame, and the tracker's background.
func (s *stays) watch(pix, background []uint8, elapsed time.Duration) {
	if !s.known {
		copy(s.scene, background)
		copy(s.former, pix)
		copy(s.last, pix)
		s.known, s.due = true, stayInterval
	}
	if s.due -= elapsed; s.due > 0 {
		return
	}
	s.skew = (s.skew + 3*Interval) % (7 * Interval)
	s.due, s.overstayed = s.due+stayInterval+s.skew-3*Interval, s.overstayed[:0]
	s.grid.CompareBlocks(s.fromScene, pix, s.scene)
	s.grid.CompareBlocks(s.fromFormer, pix, s.former)
	s.grid.CompareBlocks(s.sinceLast, pix, s.last)
	copy(s.last, pix)
	for cell := range s.dwell {
		s.patience[cell] -= s.patience[cell] / (patienceMemory / stayInterval)
		if s.check(cell, pix); s.dwell[cell] > s.allowed(cell) {
			s.overstayed = append(s.overstayed, uint16(cell))
		}
	}
}

func (s *stays) allowed(cell int) time.Duration { return max(s.patience[cell], leastPatience) }

func (s *stays) check(cell int, pix []uint8) {
	const changed = changedLevel * blockPixels
	switch still := s.sinceLast[cell] < changed/4; {
	case s.fromScene[cell] < changed || s.ignored[cell]:
		if s.leave(cell); still && s.fromScene[cell] > changed/4 {
			s.copyBlock(s.scene, pix, cell) // which follows slow changes of light
		}
	case 2*s.sinceLast[cell] > s.fromScene[cell]:
		s.dwell[cell] = max(0, s.dwell[cell]-stayInterval/2) // something is passing, or in front
	case s.fromFormer[cell] >= changed && s.dwell[cell] < longestStay && s.showsThing(cell, pix):
		s.dwell[cell] += stayInterval
	case still:
		s.leave(cell)
		s.copyBlock(s.former, s.scene, cell)
		s.copyBlock(s.scene, pix, cell)
	}
}

// leave ends a stay. One like it will be allowed nearby, but patience at most
// doubles, so a single long stay does not blind the place.
func (s *stays) leave(cell int) {
	earned := min(s.dwell[cell]*3/2, 2*s.allowed(cell))
	if s.dwell[cell] = 0; earned <= leastPatience {
		return
	}
	at := s.grid.Locate(cell)
	for row := at.Y - 2; row <= at.Y+2; row++ {
		for col := at.X - 2; col <= at.X+2; col++ {
			// A neighbour that is still occupied will end the same stay itself.
			if near, ok := s.grid.Cell(col, row); ok && s.dwell[near] < leastPatience/2 {
				s.patience[near] = max(s.patience[near], earned)
			}
		}
	}
}

// showsThing compares the window round a block with the scene.
func (s *stays) showsThing(cell int, pix []uint8) bool {
	width := s.grid.Size().X
	window := s.grid.Bounds(cell).Inset(-core.BlockSide / 2).Intersect(image.Rectangle{Max: s.grid.Size().Sub(image.Pt(1, 1))})
	edge := func(p []uint8, i int) int {
		across, down := int(p[i+1])-int(p[i]), int(p[i+width])-int(p[i])
		return across*across + down*down
	}
	var now, before, both, edgesNow, edgesBefore int
	for y := window.Min.Y; y < window.Max.Y; y++ {
		for i := y*width + window.Min.X; i < y*width+window.Max.X; i++ {
			a, b := int(pix[i]), int(s.scene[i])
			now, before, both = now+a*a, before+b*b, both+a*b
			edgesNow, edgesBefore = edgesNow+edge(pix, i), edgesBefore+edge(s.scene, i)
		}
	}
	gain := float64(both) / float64(before+1)
	unexplained := math.Sqrt((float64(now) - gain*float64(both)) / float64(window.Dx()*window.Dy()))
	return unexplained > thingLevel && float64(edgesNow) > thingEdges*max(1, gain*gain)*float64(edgesBefore)
}

func (s *stays) copyBlock(dst, src []uint8, cell int) {
	width, at := s.grid.Size().X, s.grid.Bounds(cell).Min
	for y := at.Y; y < at.Y+core.BlockSide; y++ {
		*(*[core.BlockSide]uint8)(dst[y*width+at.X:]) = [core.BlockSide]uint8(src[y*width+at.X:])
	}
}

// mark gives a frame an observation of each block that has overstayed. It is in
// the order of its cells, and stays so.
func (s *stays) mark(frame []observation) []observation {
	for _, cell := range s.overstayed {
		at, found := slices.BinarySearchFunc(frame, cell, func(o observation, cell uint16) int { return int(o.Cell) - int(cell) })
		if !found {
			frame = slices.Insert(frame, at, observation{Cell: cell})
		}
		frame[at].Overstay = uint8(math.MaxUint8 * ramp(float32(s.dwell[cell])/float32(s.allowed(int(cell))), 1, 1.5))
	}
	return frame
}
