package detect_test

import (
	"fmt"
	"image"
	"log"
	"time"

	"golang.org/x/image/draw"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
)

// A program feeds its own frames to a detector. Here they are drawn, and a
// cyclist rides in after 40 seconds.
func Example() {
	detector, err := detect.New(core.FitGrid(scene.Size, detect.WorkingPixels), detect.DefaultSettings())
	if err != nil {
		log.Fatal(err)
	}
	defer detector.Close()

	square := scene.New(1, 40*time.Second)
	for now := time.Duration(0); now < 42*time.Second; now += detect.Interval {
		result, err := detector.Process(detect.Frame{Pix: square.Draw(nil, now).Pix, Time: now})
		if err != nil {
			log.Panic(err)
		}
		for _, change := range result.Changes {
			if change.Phase == detect.Started {
				fmt.Println(change.Cause, "at", change.FirstTime.Truncate(time.Second))
			}
		}
	}
	// Output: too_fast at 40s
}

// Pictures may be of any size, and in colour. Boxes then come in their pixels.
func ExampleDetector_ProcessImage() {
	picture := image.NewRGBA(image.Rect(0, 0, 540, 360))
	settings := detect.DefaultSettings()
	settings.Armed = true
	detector, err := detect.New(detect.GridFor(picture.Rect.Size()), settings)
	if err != nil {
		log.Fatal(err)
	}
	defer detector.Close()

	square := scene.New(1, time.Second)
	square.Deserted = true
	for now := time.Duration(0); now < 3*time.Second; now += detect.Interval {
		draw.NearestNeighbor.Scale(picture, picture.Rect, square.Paint(now), image.Rectangle{Max: scene.Size}, draw.Src, nil)
		result, err := detector.ProcessImage(picture, now)
		if err != nil {
			log.Panic(err)
		}
		for _, change := range result.Changes {
			if change.Phase == detect.Started {
				fmt.Println(change.Cause, "in", change.Boxes[0])
			}
		}
	}
	// Output: armed in (0,252)-(72,312)
}
