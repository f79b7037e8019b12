package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
)

// recipe writes that of the docs, for some topic, with a second notifier that has no filters.
func recipe(t *testing.T, topic string) string {
	text := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readFile(t, "../../docs/labels.md"))[1]
	text = strings.NewReplacer("https://ntfy.sh", topic, "rtsp://…", "rtsp://127.0.0.1:9",
		"notify:\n", fmt.Sprintf("notify:\n  - {type: ntfy, url: %q, cooldown: 10m}\n", topic+"-all")).Replace(text)
	return writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), text)
}

func TestAnAnimalIsQuietAndAPersonRingsAndTheRecipeLeavesOutTheCat(t *testing.T) {
	t.Parallel()
	topic, server := "http://"+rig.StartNtfy(t).Address+"/shop", rig.StartNATS(t)
	start(t, "notify", "--config", recipe(t, topic), "--nats", server.URL, "--listen", "").awaitLog("notifying")
	publisher, err := bus.NewPublisher(bus.Remote{URL: server.URL}, nil)
	require.NoError(t, err)
	defer publisher.Close()
	tell := func(id, kind, text string, labels ...string) {
		a := alert.Anomaly{
			Camera: "shop", EventID: id, StartedAt: time.Now(), Score: 4, Labelled: true,
			Reason: alert.Reason{Kind: kind, Text: text},
		}
		a.AddLabels(labels...)
		m := alert.Message{ID: uuid.NewString(), Type: alert.AnomalyUpdated, Time: time.Now(), Anomaly: &a}
		_, err := publisher.Publish(t.Context(), m)
		require.NoError(t, err)
	}
	tell("first", "armed", "movement while armed", "cat")
	awaitPushes(t, topic+"-all", 1)
	tell("first", "armed", "movement while armed", "cat", "person")
	tell("second", "stays_too_long", "something has arrived and stayed for 10 minutes", "truck")

	all := awaitPushes(t, topic+"-all", 2)
	require.Equal(t, []int{2, 4}, []int{all[0].Priority, all[1].Priority})
	require.Contains(t, all[0].Message, "a cat, while armed")
	wanted := awaitPushes(t, topic, 2)
	require.Contains(t, wanted[0].Message, "a person, while armed")
	require.Contains(t, wanted[1].Message, "a truck has stood here for 10 minutes")
}

func TestFootageOfHomeCamerasIsNamed(t *testing.T) {
	t.Parallel()
	for _, clip := range glob(t, realVideo(t, "real-clips/*")) {
		var labels []string
		p := succeed(t, "replay", clip, "--armed", "--json", "--network", realNetwork(t))
		isArmed := false
		for _, m := range p.messages().of(alert.AnomalyEnded) {
			if m.Anomaly.Reason.Kind == "armed" {
				isArmed, labels = true, append(labels, m.Anomaly.Labels...)
			}
		}
		switch kind, _, _ := strings.Cut(filepath.Base(clip), "-"); kind {
		case "person":
			require.Contains(t, labels, "person", clip)
		case "animal":
			require.False(t, alert.HasLabel(labels, "person") || alert.HasLabel(labels, "vehicle"), clip)
		default:
			require.Equal(t, kind == "something", isArmed, clip)
		}
	}
}

func TestFootageOfAVisitorIsNamedByALiveCameraAndByScan(t *testing.T) {
	t.Parallel()
	visit, network, out := realVideo(t, "armed-cases/seen-dashing-past.mp4"), realNetwork(t), t.TempDir()
	for label, rows := range map[string]int{"person": 1, "vehicle": 0} {
		succeed(t, "scan", visit, "--moved", "0,0,1,1", "--label", label, "--network", network, "--out", out)
		require.Equal(t, rows, strings.Count(readFile(t, filepath.Join(out, "events.csv")), "a person came through"))
	}
	late := filepath.Join(t.TempDir(), "late.mp4")
	rig.FFmpeg(t, "-ss", "11", "-i", realVideo(t, "armed-cases/seen-plain.mp4"), late)
	p := startRun(t, late, "--armed", "--network", network)
	rig.Await(t, "a person", func() bool { return strings.Contains(p.Stdout.String(), "a person, while armed") })
	p.Stop(os.Interrupt)
}
