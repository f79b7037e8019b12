package detect

import (
	"fmt"
	"image"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/naming"
)

// DetailPeriod is the stream time between the frames that should have a [Frame.Detail].
const DetailPeriod = naming.Period

// A Network says what is in a picture, better than its pixels do. Package network has one. Its methods are
// called on other goroutines.
type Network interface {
	// Name tells it from others, whose vectors mean something else. It is empty while it cannot be used.
	Name() string
	// Vectors scales a picture to the size of input, whose sides are multiples of 32. It returns up to 64
	// planes, each with a byte for every 16×16 pixels of that. Zero is 128, and the spread is about 20.
	Vectors(picture *image.Gray, input image.Point) ([]uint8, error)
	// Things returns those in a square. With mayYield, it may fail in place of keeping other cameras waiting.
	Things(square *image.RGBA, mayYield bool) ([]Thing, error)
}

// A Thing has a Label, which is one of COCO's names, with a Score from 0 to 1 and a Box.
type Thing = cue.Thing

// Use gives the detector a network from the next frame on, or with nil takes it away. Either way, it
// keeps all that it has learned.
func (d *Detector) Use(n Network) { d.network = n }

// name has the network look at what moves or has come, before the cues read the frame.
func (d *Detector) name(f Frame) error {
	namer := d.view.namer
	d.subjects = d.events.AppendSubjects(d.subjects[:0], f.Time)
	err := namer.Watch(&d.frame, f.Detail, f.Time, d.subjects)
	d.frame.People = namer.AppendPeople(d.frame.People, f.Time)
	d.result.WantsDetail, d.result.SkipsLabels = namer.IsWanting, namer.IsSkipping
	if err != nil {
		return fmt.Errorf("the network: %w", err)
	}
	return nil
}
