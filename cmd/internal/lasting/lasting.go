// Package lasting finds when a region of a fixed view changed for good, among pictures that are
// some seconds to some minutes apart. It looks both ways in time, so it is only for recordings.
//
// At each moment it compares the region as it mostly was before with how it mostly is after, so whoever
// passes counts for nothing. A thing changes the edges in the region, does so at once, and still does an hour
// later. Light mostly scales the edges that are there, moves on, and changes the surroundings as well.
package lasting

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
)

const (
	// A change must be there over shortSpan and longSpan on either side, or as much of that as there is.
	shortSpan, longSpan = 3 * time.Minute, 40 * time.Minute
	// A span has at least so many looks, and its median is taken of at most medianOf.
	leastShort, leastLong, medianOf = 3, 7, 7
	// A change is at least leastStrength, in logarithms of brightness, and so many times the strength that the
	// region reaches in one of ordinaryOneIn moments.
	leastStrength, overOrdinary, ordinaryOneIn = 0.06, 2.5, 10
	// Of the changes within a day each way, the greatest mainChanges count, and any from clearScore.
	mainChanges, clearScore = 5, 2.5
)

// A Sample is a region's look at some time.
type Sample struct {
	At   time.Time
	Look Look
}

// A Change happened between two samples.
type Change struct {
	// After is the index of the first that has it.
	After int
	// Score is over the least that counts.
	Score float32
	// IsLesser says that it is faint, and one of many: the stirring of a chair in use, say.
	IsLesser bool
	// ClearBefore and ClearAfter are those of the nearest samples that show each side well.
	ClearBefore, ClearAfter int

	before, after edges
}

// Find returns the changes among some samples, which are in order of time.
func Find(samples []Sample) (changes []Change) {
	if len(samples) < 4 {
		return nil
	}
	f := newFinder(samples)
	strengths := make([]float32, len(samples))
	for i := 2; i < len(samples)-1; i++ {
		strengths[i] = f.strength(i)
	}
	ordinary := core.Quantile(slices.Clone(strengths), 1-1.0/ordinaryOneIn)
	if len(samples) < 8*ordinaryOneIn*f.short { // a change or two would pass for the ordinary
		ordinary = core.Quantile(slices.Clone(strengths), 0.5)
	}
	least := max(leastStrength, overOrdinary*ordinary)
	for i, strength := range strengths {
		from, to := max(0, i-f.short), min(len(samples), i+f.short+1)
		if strength > least && from+slices.Index(strengths[from:to], slices.Max(strengths[from:to])) == i {
			changes = append(changes, f.place(i, strength/least))
		}
	}
	changes = slices.CompactFunc(changes, func(a, b Change) bool { return a.After == b.After })
	for i := range changes {
		changes[i].IsLesser = f.isLesser(&changes[i], changes)
	}
	return changes
}

func (f finder) isLesser(c *Change, all []Change) bool {
	var greater int
	for i := range all {
		if all[i].Score > c.Score && f.samples[all[i].After].At.Sub(f.samples[c.After].At).Abs() < 24*time.Hour {
			greater++
		}
	}
	return c.Score < clearScore && greater >= mainChanges
}

// A finder has the spans in numbers of samples.
type finder struct {
	samples     []Sample
	short, long int
}

func newFinder(samples []Sample) finder {
	gaps := make([]time.Duration, len(samples)-1)
	for i := range gaps {
		gaps[i] = samples[i+1].At.Sub(samples[i].At)
	}
	slices.Sort(gaps)
	period := max(gaps[len(gaps)/2], time.Second)
	within := func(span time.Duration, least, share int) int {
		return max(least, min(int(span/period), len(samples)/share))
	}
	return finder{samples, within(shortSpan, leastShort, 12), within(longSpan, leastLong, 6)}
}

// mostly returns the edges of the median look of the samples from one index up to another.
func (f finder) mostly(from, to int) edges {
	from, to = max(from, 0), min(to, len(f.samples))
	var median Look
	var room [medianOf]uint8
	levels := room[:min(to-from, medianOf)]
	for pixel := range median {
		for i := range levels {
			levels[i] = f.samples[from+(2*i+1)*(to-from)/(2*len(levels))].Look[pixel]
		}
		slices.Sort(levels)
		median[pixel] = levels[len(levels)/2]
	}
	return edgesOf(&median)
}

// strength returns how much has changed for good at a sample: what the short view and the long one agree on.
func (f finder) strength(at int) float32 {
	soon := newsOf(f.mostly(at-f.short, at), f.mostly(at, at+f.short))
	alone := agreement(&soon, &soon)
	if alone < leastStrength/overOrdinary {
		return alone // which spares most moments the rest
	}
	later := newsOf(f.mostly(at-f.long, at), f.mostly(at, at+f.long))
	return min(alone, agreement(&soon, &later))
}

// place finds between which two samples a change near one came.
func (f finder) place(near int, score float32) Change {
	c := Change{Score: score, before: f.mostly(near-f.short, near), after: f.mostly(near, near+f.short)}
	from, to := max(0, near-f.short-1), min(len(f.samples), near+f.short+1)
	looks := make([]Look, to-from)
	for i := range looks {
		looks[i] = f.samples[from+i].Look
	}
	c.After = from + min(max(c.Split(looks), 1), len(looks)-1)
	clearest := func(from, to int, like *edges) int {
		order := make([]int, to-from)
		for i := range order {
			order[i] = from + i
		}
		return slices.MinFunc(order, func(a, b int) int {
			return cmp.Compare(distance(&f.samples[a].Look, like), distance(&f.samples[b].Look, like))
		})
	}
	c.ClearBefore, c.ClearAfter = clearest(from, c.After, &c.before), clearest(c.After, to, &c.after)
	return c
}

func distance(l *Look, from *edges) float32 {
	news := newsOf(*from, edgesOf(l))
	return energy(&news, &news, true)
}

// Split returns how many of some looks, which run from before the change to after it, are from before.
func (c *Change) Split(looks []Look) int {
	// The best split has the most that lean towards each side on that side.
	leanings := make([]float64, len(looks)+1)
	for i := range looks {
		before, after := distance(&looks[i], &c.before), distance(&looks[i], &c.after)
		leanings[i+1] = leanings[i] + float64((after-before)/(after+before+math.SmallestNonzeroFloat32))
	}
	return slices.Index(leanings, slices.Max(leanings))
}
