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
func (d *Detector) ProcessImage(picture image.Image, at time.Duration) (*Result, error) {
	working := image.Rectangle{Max: d.grid.Size()}
	scaled, grey := image.NewRGBA(working), image.NewGray(working)
	draw.BiLinear.Scale(scaled, working, picture, picture.Bounds(), draw.Src, nil) // quick only into RGBA
	draw.Draw(grey, working, scaled, image.Point{}, draw.Src)

	d.images++
	result, err := d.Process(Frame{Pix: grey.Pix, Number: d.images, Time: at})
	for i := range result.Open {
		result.Open[i].Boxes = scaleBoxes(result.Open[i].Boxes, working.Max, picture.Bounds())
	}
	for i := range result.Changes {
		result.Changes[i].Boxes = scaleBoxes(result.Changes[i].Boxes, working.Max, picture.Bounds())
	}
	return result, err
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
