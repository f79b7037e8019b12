package inbox

import (
	"encoding/json"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/proof"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func TestWhatNoProofCoversIsAStop(t *testing.T) {
	var timeline Timeline
	at := func(minute time.Duration) time.Time { return noon.Add(minute * time.Minute) }
	for i, state := range []string{"watching", "covered", "watching"} {
		status := &alert.Status{Camera: "yard", State: state}
		timeline.Add(alert.Message{Type: alert.CameraStatus, Time: at(30 * time.Duration(i)), Status: status})
	}
	for i, span := range [][2]time.Duration{{0, 10}, {12, 40}, {45, 70}} {
		timeline.Proofs.Add(proof.Span{ID: strconv.Itoa(i), Camera: "yard", From: at(span[0]), Until: at(span[1])})
	}
	require.Equal(t, []Gap{
		{at(10), at(12), "stopped"}, {at(30), at(40), "covered"}, {at(40), at(45), "stopped"},
		{at(45), at(60), "covered"}, {at(70), at(80), "stopped"},
	}, timeline.Gaps("yard", noon, at(80)))
	require.Empty(t, timeline.Gaps("yard", at(60), at(70).Add(proof.Period)), "the next proof is not yet due")
}

func TestAnEventThatACrashCutShortEndsWhenItWasLastHeardOf(t *testing.T) {
	var timeline Timeline
	a := alert.Anomaly{EventID: "e", StartedAt: noon}
	timeline.Add(alert.Message{Type: alert.AnomalyUpdated, Time: noon.Add(9 * time.Second), Anomaly: new(a)})
	a.Interrupted = true
	timeline.Add(a.End(noon.Add(5 * time.Hour)))
	e, _ := timeline.Find("e")
	require.Equal(t, noon.Add(9*time.Second), e.EndedAt)
	require.Contains(t, string(natstest.Must(json.Marshal(e))), `"interrupted":true`)
}

func TestAKeptEventIsNotPushedOutOfTheTimeline(t *testing.T) {
	var timeline Timeline
	timeline.Shelve("place", &Copy{Event: Event{Anomaly: alert.Anomaly{EventID: "kept"}, Kept: true}})
	for i := range timelineEvents + 1 {
		timeline.Add(alert.Anomaly{EventID: fmt.Sprint(i)}.End(noon))
	}
	kept, _ := timeline.Find("kept")
	require.True(t, kept.Kept)
	_, found := timeline.Find("1")
	require.False(t, found)
}

func TestAnEventIsMutedOnlyIfNobodyWasTold(t *testing.T) {
	var timeline Timeline
	for id, mutes := range map[string][]bool{"never told": {true, true}, "at first": {false, true},
		"later": {true, false, true}} {
		for _, muted := range mutes {
			timeline.Add(alert.Message{Type: alert.AnomalyUpdated, Anomaly: &alert.Anomaly{EventID: id, Muted: muted}})
		}
		e, _ := timeline.Find(id)
		require.Equal(t, id == "never told", e.Muted, id)
	}
}

func TestWhatIsStillBeingLearnedIsAsLastKnown(t *testing.T) {
	var timeline Timeline
	timeline.Add(alert.Message{Type: alert.CameraStatus, Time: noon, Status: &alert.Status{Camera: "yard"}})
	for i, c := range []struct{ said, want []string }{
		{nil, []string{"everything"}}, {[]string{"hours"}, []string{"hours"}}, {nil, []string{"hours"}},
		{[]string{}, []string{}},
	} {
		timeline.Proofs.Add(proof.Span{ID: strconv.Itoa(i), Camera: "yard", Until: noon, Life: proof.Life{Learning: c.said}})
		require.Equal(t, c.want, timeline.Scorecards(noon)[0].Learning)
	}
}
