package frigate

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/notify"
)

// online returns a labeller that has heard of the camera gate.
func online(settings notify.Frigate) *Labeller {
	l := NewLabeller(notify.MQTT{URL: "tcp://broker", Frigate: settings})
	l.SetConnected(true)
	l.Hear("frigate/available", []byte("online"))
	l.Hear("frigate/gate/detect/state", []byte("ON"))
	return l
}

// tell gives a report, by a clock that is far from ours.
func (l *Labeller) tell(label, fields string) {
	l.Hear("frigate/events", fmt.Appendf(nil, `{"after": {"id": %q, "label": %[1]q, "camera": "gate", "start_time": 900,
		"frame_time": 1000, "box": [220, 220, 260, 260], %s}}`, label, fields))
}

// event returns one that has just ended, at half the size of Frigate's picture.
func (l *Labeller) event() *alert.Anomaly {
	a := &alert.Anomaly{
		Camera: "gate", EventID: "1", StartedAt: time.Now().Add(-5 * time.Second), Width: 640, Height: 360,
		Boxes: []alert.Box{{X: 100, Y: 100, Width: 40, Height: 40}},
	}
	l.Label(alert.Message{Type: alert.AnomalyEnded, Time: time.Now(), Anomaly: a})
	return a
}

func TestAnEventGainsOnlyTheLabelsOfItsOwnTimeAndPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sizes := map[string]notify.FrigateCamera{"gate": {Width: 1280, Height: 720}}
		l := online(notify.Frigate{URL: "http://nvr", Cameras: sizes})
		l.tell("earlier", `"end_time": 950`)
		l.tell("last seen elsewhere", `"box": [110, 110, 130, 130], "has_clip": false`)
		l.tell("parked behind", `"box": [100, 180, 600, 400], "stationary": true`)
		time.Sleep(time.Minute)
		l.tell("person", `"end_time": null`)
		l.tell("standing", `"box": [205, 205, 280, 280], "stationary": true`)
		l.tell("elsewhere", `"box": [110, 110, 130, 130]`)
		l.tell("doubted", `"false_positive": true`)
		l.tell("unseen", `"camera": "yard"`)
		for _, label := range []string{"crossing", "parked"} {
			l.tell(label, `"box": [0, 220, 40, 260]`)
			l.tell(label, `"box": [600, 220, 640, 260]`)
		}
		l.tell("parked", `"box": [600, 220, 640, 260], "stationary": true`)

		a := l.event()
		require.Equal(t, []string{"person", "last seen elsewhere", "standing", "crossing"}, a.Labels)
		require.Equal(t, "http://nvr/api/events/person/clip.mp4", a.RecordingURL)
		require.True(t, a.Labelled)
		require.Empty(t, l.trails)
	})
}

func TestSizesComeFromFrigateAndWithNoneTimeAloneCounts(t *testing.T) {
	nvr := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"path": %q, "cameras": {"gate": {"detect": {"width": 1280, "height": 720}}}}`, r.URL.Path)
	}))
	defer nvr.Close()
	l := online(notify.Frigate{URL: nvr.URL})
	l.tell("person", `"end_time": null`)
	l.tell("elsewhere", `"box": [110, 110, 130, 130]`)
	l.tell("parked", `"box": [0, 0, 9, 9], "stationary": true`)
	require.Equal(t, []string{"person", "elsewhere"}, l.event().Labels)

	var err error
	l.site.sizes, err = l.readSizes(t.Context())
	require.NoError(t, err)
	l.tell("elsewhere", `"box": [110, 110, 130, 130]`)
	require.Equal(t, []string{"person"}, l.event().Labels)
}

func TestEachReasonForNoLabelsIsKnown(t *testing.T) {
	for reason, spoil := range map[string]func(*Labeller){
		"broker is out of reach": func(l *Labeller) { l.SetConnected(false) },
		"has not been heard":     func(l *Labeller) { l.SetConnected(true) },
		"Frigate is offline":     func(l *Labeller) { l.Hear("frigate/available", []byte("offline")) },
		"is switched off":        func(l *Labeller) { l.Hear("frigate/gate/detect/state", []byte("OFF")) },
		"no camera named gate":   func(l *Labeller) { l.site.sizes = map[string]image.Point{"front": {}} },
		"no camera named door": func(l *Labeller) {
			l.settings.Cameras = map[string]notify.FrigateCamera{"gate": {Name: "door"}}
		},
	} {
		l := online(notify.Frigate{})
		require.Empty(t, l.Lapse("gate"))
		spoil(l)
		require.Contains(t, l.Lapse("gate"), reason)
		require.False(t, l.event().Labelled)
	}
}
