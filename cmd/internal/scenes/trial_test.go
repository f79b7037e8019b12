package scenes

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
)

func TestATrialNeedsTheRightKindAndBoxInTime(t *testing.T) {
	box := image.Rect(40, 40, 60, 60)
	said := func(frame int, cause detect.Cause, box image.Rectangle) Event {
		return Event{messages: []message{{frame, cause, []image.Rectangle{box}}}}
	}
	judged := func(events ...Event) Trial {
		trial := Trial{IsRemoval: true, thing: thing{box: box}, frame: 10, deadline: 13, end: 100}
		trial.judge(events)
		return trial
	}
	require.Equal(t, Caught, judged(said(13, detect.Gone, box.Inset(-10))).Outcome)
	require.Equal(t, WrongBox, judged(said(13, detect.Gone, box.Inset(-11))).Outcome)
	require.Equal(t, WrongKind, judged(said(10, detect.StaysTooLong, box)).Outcome)
	require.Equal(t, Late, judged(said(14, detect.Gone, box)).Outcome)
	require.Equal(t, Missed, judged(said(9, detect.Gone, box), said(11, detect.Gone, box.Add(box.Size()))).Outcome)
	require.Equal(t, 2, judged(said(11, detect.Gone, box), said(50, detect.UnusualScene, box)).Said)
}

func TestThingsCoverOneToTenPerCentOfThePicture(t *testing.T) {
	rng, scene := rand.New(rand.NewPCG(1, 1)), image.NewGray(image.Rect(0, 0, 320, 180))
	for range 200 {
		var covered float64
		randomThing(rng, scene.Rect.Size()).cover(scene, func(int, uint8) { covered++ })
		require.InDelta(t, 0.055, covered/float64(len(scene.Pix)), 0.048)
	}
}
