package frigate

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/notify"
)

func TestAnEventGainsOnlyTheLabelsOfItsOwnTimeAndPlace(t *testing.T) {
	l := NewLabeller(notify.Frigate{Cameras: map[string]notify.FrigateCamera{"gate": {Width: 1280, Height: 720}}})
	hear := func(label, fields string) {
		l.Hear(fmt.Appendf(nil, `{"after": {"id": %q, "label": %[1]q, "camera": "gate", "start_time": 900,
			"frame_time": 1000, "box": [220, 220, 260, 260], %s}}`, label, fields))
	}
	hear("person", `"end_time": null`)
	hear("elsewhere", `"box": [110, 110, 130, 130]`)
	hear("earlier", `"end_time": 950`)
	hear("later", `"start_time": 1100`)
	hear("doubted", `"false_positive": true`)
	hear("unseen", `"camera": "yard"`)
	for _, label := range []string{"crossing", "parked"} {
		hear(label, `"box": [0, 220, 40, 260]`)
		hear(label, `"box": [600, 220, 640, 260]`)
	}
	hear("parked", `"box": [600, 220, 640, 260], "stationary": true`)

	a := &alert.Anomaly{
		Camera: "gate", EventID: "1", StartedAt: time.Unix(1000, 0), Width: 640, Height: 360,
		Boxes: []alert.Box{{X: 100, Y: 100, Width: 40, Height: 40}},
	}
	l.Label(alert.Message{Type: alert.AnomalyEnded, Time: time.Unix(1005, 0), Anomaly: a})
	require.Equal(t, []string{"person", "crossing"}, a.Labels)
	require.Empty(t, l.trails)
}
