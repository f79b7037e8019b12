package scenes

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// ArmedCases replays each clip of armed-cases. It returns their number, and says which go wrong.
func (d *Data) ArmedCases(ctx context.Context) (cases int, wrong []string, _ error) {
	clips, err := d.clips("armed-cases")
	if err != nil {
		return 0, nil, err
	}
	for _, clip := range clips {
		f, err := d.decode(ctx, clip, capture.Options{})
		if err != nil {
			return 0, nil, err
		}
		events, err := d.guard(ctx, f)
		if err != nil {
			return 0, nil, err
		}
		if !isRightWhenArmed(clip.Name, f, events) {
			wrong = append(wrong, fmt.Sprint(clip.Name, events))
		}
	}
	return len(clips), wrong, nil
}

func isRightWhenArmed(name string, f footage, events []Event) bool {
	const intruderComes = 12 * time.Second
	allowed := 5 * time.Second
	switch name {
	case "seen-creeping":
		allowed = 40 * time.Second
	case "seen-far-away":
		allowed = 8 * time.Second
	case "seen-beside-a-screen": // which is on the right, and may have events of its own
		events = slices.DeleteFunc(events, func(e Event) bool { return e.messages[0].boxes[0].Min.X >= f.grid.Size().X/2 })
	}
	if strings.HasPrefix(name, "quiet") || len(events) == 0 {
		return strings.HasPrefix(name, "quiet") && len(events) == 0
	}
	delay := events[0].FirstTime + detect.Interval - intruderComes
	return events[0].messages[0].cause == detect.Armed && delay >= 0 && delay <= allowed
}

// hallVisits are model-labelled frames.
var hallVisits = eval.Spans{
	{First: 60, Last: 190}, {First: 225, Last: 440}, {First: 500, Last: 690},
	{First: 740, Last: 860}, {First: 920, Last: 1190}, {First: 1230, Last: 1350},
}

// ArmedHall returns the events of the hall in a share of its light, and how many of its six visits have
// an armed one from their start to their end.
func (d *Data) ArmedHall(ctx context.Context, light float64) (events []Event, visits int, _ error) {
	f, err := d.footageOf(ctx, "hall.mp4")
	if err != nil {
		return nil, 0, err
	}
	var dimmed [][]uint8
	for _, pix := range f.pictures(0, 1) {
		dim := make([]uint8, len(pix))
		for i, level := range pix {
			dim[i] = uint8(light * float64(level))
		}
		dimmed = append(dimmed, dim)
	}
	events, err = d.guard(ctx, retimed(f.grid, dimmed))
	isNear := func(a, b, within int) bool { return max(a-b, b-a) <= within }
	return events, count(hallVisits, func(visit eval.Span) bool {
		return slices.ContainsFunc(events, func(e Event) bool {
			return e.Cause == detect.Armed && isNear(e.FirstFrame, visit.First, 20) && isNear(e.LastFrame, visit.Last, 25)
		})
	}), err
}

// ArmedTrees returns the events of a branch that swings far, at ten frames a second.
func (d *Data) ArmedTrees(ctx context.Context) ([]Event, error) {
	clips, err := d.clips("background/waving-trees.mp4")
	if err != nil {
		return nil, err
	}
	f, err := d.decode(ctx, clips[0], capture.Options{FPS: 10})
	if err != nil {
		return nil, err
	}
	return d.guard(ctx, f)
}

// guard returns the events of an armed camera with no model.
func (d *Data) guard(ctx context.Context, f footage) ([]Event, error) {
	f.isArmed = true
	r, err := d.watch(ctx, nil, f)
	if err != nil {
		return nil, err
	}
	return r.events, nil
}
