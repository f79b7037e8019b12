package scenes

import (
	"context"
	"slices"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// Marked marks the events of some of Ped2's test clips normal. It then returns the events of each of some others.
func (d *Data) Marked(ctx context.Context, marked, others []string) (events [][]Event, _ error) {
	model, err := d.modelOf(ctx, "ped2", Training{})
	if err != nil {
		return nil, err
	}
	examples, err := d.examplesOf(ctx, model, marked)
	if err != nil {
		return nil, err
	}
	detector, err := d.newDetector(model, model.Grid())
	if err != nil {
		return nil, err
	}
	defer detector.Close()
	detector.Trust(examples)
	if err := detector.Refit(ctx); err != nil {
		return nil, err
	}
	c := config(detector.Model())
	c.Normal = examples
	records, err := d.replayPed2(ctx, others, c)
	for _, r := range records {
		events = append(events, r.events)
	}
	return events, err
}

// examplesOf returns the last example of each event in some clips.
func (d *Data) examplesOf(ctx context.Context, model *detect.Model, clips []string) ([]*detect.Example, error) {
	var examples []*detect.Example
	byEvent := map[string]*detect.Example{}
	c := config(model)
	c.Clips = true
	c.Sink = func(m alert.Message) error {
		if m.Attached.Example == nil {
			return nil
		}
		id := m.Anomaly.EventID
		if byEvent[id] == nil {
			byEvent[id] = new(detect.Example)
			examples = append(examples, byEvent[id])
		}
		return byEvent[id].UnmarshalBinary(m.Attached.Example)
	}
	_, err := d.replayPed2(ctx, clips, c)
	return examples, err
}

func (d *Data) replayPed2(ctx context.Context, names []string, c pipeline.Config) ([]*record, error) {
	clips, err := d.clips("ped2/Test")
	if err != nil {
		return nil, err
	}
	return d.replay(ctx, slices.DeleteFunc(clips, func(c archive.Clip) bool { return !slices.Contains(names, c.Name) }), c)
}
