package scenes

import (
	"context"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"
)

const (
	// stillsAllowed includes the first that shows a change.
	stillsAllowed = 4
	// A scene is learned for settlingDays before anything arrives. Meanwhile a thing that
	// was there from the start is removed.
	settlingDays = 3
	// A scene gets as many passes as it takes to have about this many days of trials.
	paintedDays = 28
	// In one pass a thing comes every daysApart. More would take all of the two events a day
	// that the camera is allowed, and so be no longer rare.
	daysApart = 4
)

// PaintedStills paints things into and out of a folder of stills/, from a cold start. After the
// first days one arrives every few days, by day or by night, and is removed a day or two later.
func (d *Data) PaintedStills(ctx context.Context, name string) (Trials, error) {
	f, err := d.footageOf(ctx, "stills/"+name)
	if err != nil {
		return nil, err
	}
	days := int(f.frames[len(f.frames)-1].Time/day) + 1
	var all Trials
	for pass := range daysApart * ((paintedDays + days - 1) / days) {
		p := stillsPlan{footage: f, rng: rand.New(rand.NewPCG(uint64(pass), 22))}
		p.fill(pass%daysApart, days)
		r, err := d.watch(ctx, nil, f, p.things...)
		if err != nil {
			return nil, err
		}
		for i := range p.trials {
			p.trials[i].judge(r.events)
		}
		all = append(all, p.trials...)
	}
	return all, nil
}

// A stillsPlan is the things and the trials of one pass.
type stillsPlan struct {
	footage
	rng    *rand.Rand
	things []thing
	trials Trials
}

func (p *stillsPlan) fill(turn, days int) {
	start := p.frames[0].Clock
	if removal, ok := p.moment(start.Add(time.Duration(1+turn/2)*day), turn%2 == 0); ok {
		p.add(0, removal)
	}
	for n := settlingDays + turn; n < days; n += daysApart {
		arrival, ok := p.moment(start.Add(time.Duration(n)*day), n%2 == 0)
		if !ok {
			continue
		}
		// Half go in the light that they came in, and half in the other.
		removal, ok := p.moment(p.frames[arrival].Clock.Add(day), n/2%2 == 0)
		if ok {
			p.add(arrival, removal)
		}
	}
}

// moment picks a still in the day after a time, clear of dawn and dusk, at which a change could be seen.
func (p *stillsPlan) moment(after time.Time, byDay bool) (index int, ok bool) {
	first, last := p.indexAt(after), min(p.indexAt(after.Add(day)), len(p.frames)-stillsAllowed)
	for _, offset := range p.rng.Perm(max(last-first, 0)) {
		i := first + offset
		hour := p.frames[i].Clock.Hour()
		isDay, isNight := hour >= 8 && hour < 16, hour >= 22 || hour < 4
		if ((byDay && isDay) || (!byDay && isNight)) && p.showsUsualView(i) {
			return i, true
		}
	}
	return 0, false
}

func (p *stillsPlan) indexAt(clock time.Time) int {
	return p.indexAfter(clock.Sub(p.frames[0].Clock))
}

// showsUsualView is false if the camera is turned away at a still, or just before or after it.
func (p *stillsPlan) showsUsualView(i int) bool {
	const alike = 0.7
	for other := i - 1; other < i+stillsAllowed; other++ {
		if !(p.likeness(i, other) > alike) {
			return false
		}
	}
	return slices.ContainsFunc([]time.Duration{-2 * day, -day, day, 2 * day}, func(away time.Duration) bool {
		other := p.indexAt(p.frames[i].Clock.Add(away))
		return other < len(p.frames) && p.likeness(i, other) > alike
	})
}

// likeness is the correlation of two stills, or 0 if one is unreadable.
func (p *stillsPlan) likeness(i, j int) float64 {
	const step = 7
	a, b := p.frames[i].Pix, p.frames[j].Pix
	if a == nil || b == nil {
		return 0
	}
	var x, y []float64
	for n := 0; n < len(a); n += step {
		x = append(x, float64(a[n]))
		y = append(y, float64(b[n]))
	}
	return stat.Correlation(x, y, nil)
}

// add plans a thing between two stills. One that arrives at the first has always been there.
func (p *stillsPlan) add(arrival, removal int) {
	from := p.frames[arrival].Clock
	// A place is left alone for a day after a removal, so that its events are of that.
	others := slices.DeleteFunc(slices.Clone(p.things), func(t thing) bool { return t.until.Add(day).Before(from) })
	pictures := []*image.Gray{p.picture(removal - 1)}
	if arrival > 0 {
		pictures = append(pictures, p.picture(arrival))
	}
	t, ok := placeThing(p.rng, others, pictures...)
	if !ok {
		return
	}
	t.until = p.frames[removal].Clock
	if arrival > 0 {
		t.from = from
		p.trials = append(p.trials, p.trial(t, arrival, removal))
	}
	p.things = append(p.things, t)
	p.trials = append(p.trials, p.trial(t, removal, p.indexAt(t.until.Add(day))))
}

// trial is of the change at one still, whose events may come up to another.
func (p *stillsPlan) trial(t thing, change, next int) Trial {
	at := p.frames[change].Clock
	deadline := change + stillsAllowed
	return Trial{
		IsRemoval: at.Equal(t.until), At: at,
		thing: t, frame: change + 1, deadline: deadline, end: max(next, deadline),
	}
}
