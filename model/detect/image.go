package detect

import (
	"image"
	"slices"
	"time"

	"golang.org/x/image/draw"
)

// ProcessImage is [Detector.Process] for a picture of any size and colour model, at a time
// in its stream. The boxes of the result's events are in the picture's own pixels. Frames
// are numbered from 1. Unlike Process, it allocates.
//
// The pictures are taken to be live: the first, and the first after [Detector.Break], was
// filmed now, in the local time zone. For a recording, call [Detector.SetClock] first.
func (d *Detector) ProcessImage(picture image.Image, at time.Duration) (*Result, error) {
	working := image.Rectangle{Max: d.grid.Size()}
	scaled, grey := image.NewRGBA(working), image.NewGray(working)
	draw.BiLinear.Scale(scaled, working, picture, picture.Bounds(), draw.Src, nil) // quick only into RGBA
	draw.Draw(grey, working, scaled, image.Point{}, draw.Src)

	d.images++
	result, err := d.Process(Frame{Pix: grey.Pix, Number: d.images, Time: at, Clock: d.clock.read(at), Detail: scaled})
	if result == nil {
		return nil, err
	}
	for i := range result.Open {
		result.Open[i].Boxes = scaleBoxes(result.Open[i].Boxes, working.Max, picture.Bounds())
	}
	for i := range result.Changes {
		result.Changes[i].Boxes = scaleBoxes(result.Changes[i].Boxes, working.Max, picture.Bounds())
	}
	return result, err
}

// SetClock tells [Detector.ProcessImage] when stream time zero was filmed, in the camera's
// time zone. With the zero time, nothing is learned or said of the time of day. The clock
// outlasts [Detector.Break], so set it for each recording.
func (d *Detector) SetClock(start time.Time) { d.clock = imageClock{start: start, given: true} }

// An imageClock turns the stream times of ProcessImage into times of day.
type imageClock struct {
	// start is stream time zero. Unless it was given, the first picture fixes it.
	start time.Time
	given bool
}

func (c *imageClock) read(at time.Duration) time.Time {
	switch {
	case c.start.IsZero() && c.given:
		return time.Time{}
	case c.start.IsZero():
		c.start = time.Now().Add(-at)
	}
	return c.start.Add(at)
}

// interrupt has the next picture of a live stream fix the start again.
func (c *imageClock) interrupt() {
	if !c.given {
		c.start = time.Time{}
	}
}

// scaleBoxes returns the boxes within some bounds that cover those within a size.
func scaleBoxes(boxes []image.Rectangle, from image.Point, to image.Rectangle) []image.Rectangle {
	scaled, size := slices.Clone(boxes), to.Size()
	for i, box := range boxes {
		low := image.Pt(box.Min.X*size.X/from.X, box.Min.Y*size.Y/from.Y)
		high := image.Pt((box.Max.X*size.X+from.X-1)/from.X, (box.Max.Y*size.Y+from.Y-1)/from.Y)
		scaled[i] = image.Rectangle{low, high}.Add(to.Min)
	}
	return scaled
}
