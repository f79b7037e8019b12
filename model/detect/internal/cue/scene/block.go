package scene

import (
	"image"
	"math"
	"time"
)

const (
	// maxAtoms bounds the looks that a block keeps.
	maxAtoms = 192
	// A look explains nothing until it is as old as maturity, so nothing explains itself.
	maturity = 6 * time.Hour
	// A look is kept when it is further from the others than the block's bar. Each one
	// raises the bar by barStep, and it sinks so that there are about atomsPerDay.
	barStep, atomsPerDay = 1.1, 48
	// A look that has changed by less than noticeable is not kept, and is only coded again
	// after recodeAfter. It is a distance between packed looks.
	noticeable, recodeAfter = 2 * pixels, 10 * time.Minute
)

// A block is a square of a scale, with the dictionary of how it has looked.
type block struct {
	bounds image.Rectangle
	masked mask
	dictionary
	// marked holds its look in each picture that was marked normal.
	marked []packed
	// sought holds its look in each that is always to be told.
	sought []sighting

	// seen is the latest look, and previous the one before. They are whole, so that a mask can be changed.
	seen, previous packed
	// The look last was coded at the age coded, and left a residual.
	last     packed
	coded    time.Duration
	residual look
	// nearest is the kept look that it was most like, by a distance. Explained is the distance
	// from the nearest that may explain it.
	nearest             int
	distance, explained int32
}

// A dictionary holds the atoms of one block: looks that it has kept, and some that were fitted to those.
// Its field names are stored.
type dictionary struct {
	// Strip is a picture of side rows, with the kept looks side by side, and room for the most.
	Strip  []uint8
	Atoms  []atom
	Bar    float32
	Fitted []packed
}

// An atom is the history of one kept look. Times are minutes of the view's age.
type atom struct {
	Born, Last int32
	// Use is for how many seconds it has been the nearest.
	Use int32
}

const stripWidth = maxAtoms * side

func minutes(age time.Duration) int32 { return int32(age / time.Minute) }

func (a atom) isMature(now int32) bool { return a.Born <= now-minutes(maturity) }

func newBlock(corner image.Point) block {
	return block{
		bounds: image.Rect(0, 0, side, side).Add(corner), coded: -recodeAfter,
		dictionary: dictionary{Strip: make([]uint8, side*stripWidth), Atoms: make([]atom, 0, maxAtoms), Bar: 3 * noticeable},
	}
}

func (b *block) see(p packed) { b.seen, b.previous = p, b.seen }

// refresh reports whether the latest look is to be coded afresh.
func (b *block) refresh(now time.Duration) bool {
	if b.seen.distance(&b.last) < noticeable && now-b.coded < recodeAfter {
		return false
	}
	b.last, b.coded = b.seen, now
	return true
}

// learn updates the kept looks from the latest, which stands for some footage. In
// video it waits for a look to hold still, which what is passing does not.
func (b *block) learn(now, elapsed time.Duration) {
	b.Bar = max(noticeable, b.Bar*(1-float32(math.Log(barStep)*atomsPerDay*elapsed.Hours()/24)))
	if len(b.Atoms) > 0 {
		a := &b.Atoms[b.nearest]
		a.Last, a.Use = minutes(now), min(a.Use, math.MaxInt32/2)+int32(elapsed.Seconds())
		if float32(b.distance) <= b.Bar || (elapsed <= 8*samplePeriod && 2*b.seen.distance(&b.previous) > b.distance) {
			return
		}
	}
	b.nearest, b.distance = b.add(&b.seen, atom{Born: minutes(now), Last: minutes(now)}, minutes(now)), 0
	b.Bar *= barStep
}

// kept returns one of the looks.
func (d *dictionary) kept(at int) (p packed) {
	for y := range side {
		*(*[side]uint8)(p[y*side:]) = [side]uint8(d.Strip[y*stripWidth+at*side:])
	}
	return p
}

// add keeps a look, and returns its index. In a full dictionary it takes the place
// of the one that is worth least.
func (d *dictionary) add(p *packed, a atom, now int32) int {
	at := len(d.Atoms)
	if at < maxAtoms {
		d.Atoms = d.Atoms[:at+1]
	} else {
		at = d.leastWorth(now)
	}
	d.Atoms[at] = a
	for y := range side {
		copy(d.Strip[y*stripWidth+at*side:][:side], p[y*side:])
	}
	return at
}

// leastWorth weighs a look's use against the days since. It spares those of the last day, which
// have had no time to earn any.
func (d *dictionary) leastWorth(now int32) (at int) {
	const day = 24 * 60
	least := math.Inf(1)
	for i, a := range d.Atoms {
		worth := math.Sqrt(1+float64(a.Use)/60) / (1 + math.Abs(float64(now-a.Last))/day)
		if worth < least && now-a.Born > day {
			at, least = i, worth
		}
	}
	return at
}
