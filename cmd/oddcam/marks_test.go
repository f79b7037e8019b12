package main

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

func ped2Clip(t *testing.T, name string) []archive.Clip {
	clips, err := capture.FindClips(realVideo(t, "ped2/Test/"+name+".mp4"))
	require.NoError(t, err)
	return clips
}

// replayPed2 returns the highest score of a test clip, and the examples of its events.
func replayPed2(t *testing.T, config pipeline.Config, name string) (top float32, examples []*detect.Example) {
	latest := map[string]*detect.Example{}
	config.Sink = func(m alert.Message) error {
		if m.Attached.Example == nil {
			return nil
		}
		latest[m.Anomaly.EventID] = new(detect.Example)
		return latest[m.Anomaly.EventID].UnmarshalBinary(m.Attached.Example)
	}
	require.NoError(t, pipeline.Replay(t.Context(), ped2Clip(t, name), config,
		func(_ archive.Clip, _ *capture.Frame, r *detect.Result) error {
			top = max(top, r.Score)
			return nil
		}))
	return top, slices.Collect(maps.Values(latest))
}

// withMarks returns a config in which the events of some clips are normal.
func withMarks(t *testing.T, config pipeline.Config, clips ...string) pipeline.Config {
	marked := config
	for _, name := range clips {
		_, examples := replayPed2(t, config, name)
		marked.Normal = append(marked.Normal, examples...)
	}
	d, err := detect.Resume(config.Model, config.Settings)
	require.NoError(t, err)
	d.Trust(marked.Normal)
	require.NoError(t, d.Refit(t.Context()))
	marked.Model = d.Model()
	return marked
}

func TestAMarkExcusesOnlyItsOwnKind(t *testing.T) {
	t.Parallel()
	plain := pipeline.Config{Camera: "c", Settings: detect.DefaultSettings(), Clips: true}
	var err error
	plain.Model, err = train(t.Context(), plain, realVideo(t, "ped2/Train"))
	require.NoError(t, err)

	// A cyclist follows the cart, so that clip alerts whichever is normal.
	const cart = "Test004"
	for _, c := range []struct{ marked, excused, alerting []string }{
		{[]string{"Test001", "Test002", "Test003"}, []string{"Test005", "Test009"}, []string{cart}},
		{
			[]string{cart}, nil, []string{
				cart, "Test001", "Test002", "Test003", "Test005", "Test006", "Test007", "Test008", "Test009", "Test010", "Test011",
			},
		},
	} {
		config := withMarks(t, plain, c.marked...)
		for _, name := range slices.Concat(c.excused, c.alerting) {
			top, events := replayPed2(t, config, name)
			t.Logf("%s scores %.2f once %v are normal", name, top, c.marked)
			assert.Equal(t, slices.Contains(c.alerting, name), len(events) > 0, name)
		}
		if c.marked[0] == cart {
			config.Sink = func(m alert.Message) error {
				assert.False(t, m.Anomaly != nil && m.Anomaly.FirstFrame < 130, "the cart: %s", m)
				return nil
			}
			require.NoError(t, pipeline.Replay(t.Context(), ped2Clip(t, cart), config, nil))
		}
	}
}
