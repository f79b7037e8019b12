package frigate

import (
	"image"
	"slices"
	"time"
)

const (
	// slack allows for two ideas of when something began.
	slack = 3 * time.Second
	// An object's end is told endsLate. One of which nothing is heard for forgottenAfter may have lost it.
	endsLate, forgottenAfter = 5 * time.Second, 10 * time.Minute
	// The box of something that moves says where it is for trueFor. Before 0.16, the next may take a minute.
	trueFor = 2 * time.Second
	// Something that stands is an event's own thing if their boxes share so much of what both cover.
	sameThing = 0.4
)

// A report is the "after" of a message on frigate/events. Its times are seconds by Frigate's clock.
type report struct {
	ID, Camera, Label string
	Start             float64 `json:"start_time"`
	Seen              float64 `json:"frame_time"`
	End               float64 `json:"end_time"`
	// Box is left, top, right and bottom, in the pixels of Frigate's detect stream.
	Box           [4]int
	FalsePositive bool  `json:"false_positive"`
	HasClip       *bool `json:"has_clip"`
	Stationary    bool
}

func (r report) box() image.Rectangle { return image.Rect(r.Box[0], r.Box[1], r.Box[2], r.Box[3]) }

// An object is one that Frigate tracks. Its times are by our clock, so the two need not agree.
type object struct {
	report
	// It began at began, and its latest report came at heard.
	began, heard time.Time
	// way encloses each two boxes in a row, since Frigate reports only now and then.
	way []image.Rectangle
}

func newObject(r report) *object {
	age := time.Duration(min(max(r.Seen-r.Start, 0), forgottenAfter.Seconds()) * float64(time.Second))
	return &object{report: r, began: time.Now().Add(-age)}
}

func (o *object) update(r report) {
	if r.Stationary {
		o.way = nil // a car that is parked is not where it drove
	}
	o.way = appendLatest(o.way, r.box().Union(o.box()), boxesKept)
	o.report, o.heard = r, time.Now()
}

// isOf reports whether the object may be the thing of an event, which has had some boxes between two times.
// Size is that of Frigate's picture, or zero if it is not known. In doubt, what moves is.
func (o *object) isOf(boxes []area, size image.Point, from, to time.Time) bool {
	end := o.heard.Add(forgottenAfter)
	if o.End != 0 {
		end = o.heard.Add(-endsLate)
	}
	switch {
	case o.began.After(to.Add(slack)) || end.Before(from.Add(-slack)):
		return false
	case size == image.Point{}:
		return !o.Stationary
	case o.Stationary:
		return slices.ContainsFunc(boxes, func(box area) bool { return box.likeness(areaOf(o.box(), size)) >= sameThing })
	case to.Sub(o.heard) > trueFor && o.End == 0:
		return true
	}
	return slices.ContainsFunc(o.way, func(step image.Rectangle) bool {
		return slices.ContainsFunc(boxes, func(box area) bool { return box.likeness(areaOf(step, size)) > 0 })
	})
}

// An area is a box in thousandths of its picture.
type area image.Rectangle

func areaOf(box image.Rectangle, picture image.Point) area {
	scale := func(p image.Point) image.Point {
		return image.Pt(1000*p.X/max(picture.X, 1), 1000*p.Y/max(picture.Y, 1))
	}
	return area{scale(box.Min), scale(box.Max)}
}

// likeness returns what two share, over what both cover.
func (a area) likeness(b area) float64 {
	size := func(r image.Rectangle) float64 { return float64(r.Dx() * r.Dy()) }
	shared := size(image.Rectangle(a).Intersect(image.Rectangle(b)))
	return shared / max(size(image.Rectangle(a))+size(image.Rectangle(b))-shared, 1)
}
