package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

// A shop is an oddcam in Tokyo, whose camera sees a cyclist every 12 s.
type shop struct {
	process
	page, nats, state, config string
}

func openShop(t *testing.T, settings string) *shop {
	return openShopOn(t, rig.Encode(t, rideClip, "null"), settings, "")
}

func openShopOn(t *testing.T, film *rig.Film, settings, camera string) *shop {
	s := &shop{page: rig.FreeAddress(t), nats: rig.FreeAddress(t), state: t.TempDir()}
	s.config = writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), fmt.Sprintf(
		"%s\ncameras: {gate: {source: %q, model: %q, time_zone: Asia/Tokyo, %s}}",
		settings, rig.StartRTSP(t, film, "", "").URL(), sceneModel, camera))
	s.start(t)
	return s
}

func (s *shop) start(t *testing.T) {
	s.process = startRun(t, "--config", s.config, "--state", s.state, "--listen", s.page, "--nats-listen", s.nats)
	s.awaitMessage(alert.CameraStatus)
}

// api makes a request that must succeed.
func (s *shop) api(method, path, body string) string {
	s.t.Helper()
	code, reply := call(s.t, method, "http://"+s.page+"/api/"+path, body)
	require.Less(s.t, code, 300, reply)
	return reply
}

// A listed event is one as a client of the page reads it.
type listed struct {
	alert.Anomaly
	Kept, Seen bool
}

func (s *shop) events(query string) []listed {
	var page struct{ Events []listed }
	require.NoError(s.t, json.Unmarshal([]byte(s.api("GET", "events?"+query, "")), &page))
	return page.Events
}

// awaitNext waits for a message of a kind that comes from now on, and passes a test.
func (s *shop) awaitNext(kind alert.Type, picks func(*alert.Anomaly) bool) {
	s.t.Helper()
	before := len(s.messages())
	rig.Await(s.t, string(kind), func() bool {
		return slices.ContainsFunc(s.messages()[before:].of(kind), func(m alert.Message) bool { return picks(m.Anomaly) })
	})
}

func (s *shop) jetStream() jetstream.JetStream {
	conn, err := nats.Connect(s.nats)
	require.NoError(s.t, err)
	s.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(s.t, err)
	return js
}

func isAsked(a *alert.Anomaly) bool {
	return strings.Contains(a.Reason.Text, "you asked to be told of")
}

func TestDeletingLeavesNoPictureAnywhere(t *testing.T) {
	live(t)
	remote, broker := rig.StartNATS(t), rig.StartMosquitto(t)
	s := openShop(t, fmt.Sprintf("nats: {url: %q}\nmqtt: {url: 'tcp://%s'}", remote.URL, broker.Address))
	a := newAssistant(t, broker)
	id := s.awaitMessage(alert.AnomalyStarted).Anomaly.EventID
	s.awaitNext(alert.AnomalyUpdated, func(*alert.Anomaly) bool { return true })
	s.api("PATCH", "cameras/gate", `{"paused": true}`)
	clip := s.awaitMessage(alert.AnomalyEnded).Anomaly.Evidence.Clip
	s.nats = remote.URL
	store, err := s.jetStream().ObjectStore(t.Context(), "ODDCAM_EVIDENCE")
	require.NoError(t, err)
	rig.Await(t, "the outbox to empty", func() bool { return metric(t, s.page, "unsent_alerts") == 0 })
	footage, err := store.GetBytes(t.Context(), clip)
	require.NoError(t, err)
	a.await("oddcam/gate/anomaly", `"state":"OFF"`)
	a.await("oddcam/gate/snapshot", "JFIF")
	a.Publish("oddcam/gate/always/set", 1, false, "PRESS")
	a.Publish("oddcam/gate/mute/set", 1, false, "ON")
	a.await("oddcam/gate/state", `"muted":"ON"`)
	require.Equal(t, id, cameraStatus(t, s.page, "gate").Always[0].EventID)
	s.api("PUT", "events/"+id+"/keep", "")

	s.api("DELETE", "events/"+id, "")
	a.await("oddcam/gate/snapshot", "")
	_, err = store.List(t.Context())
	require.ErrorIs(t, err, jetstream.ErrNoObjectsFound)
	s.Stop(syscall.SIGKILL)
	require.NoError(t, filepath.WalkDir(s.state, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			require.False(t, bytes.Contains([]byte(readFile(t, path)), footage[len(footage)/2:][:64]), path)
		}
		return err
	}))
	s.start(t)
	require.Empty(t, s.events("kept=true"))
	require.Empty(t, s.events(""))
}

func TestANearMissTellsNobodyUntilItIsAskedFor(t *testing.T) {
	onBothScreens(t, func(t *testing.T, b *rig.Browser) {
		const hurry = "setpts='if(lt(T,3),T,if(lt(T,6.4),3+(T-3)/1.7,T-1.4))/TB',fps=10" // for two seconds
		s := openShopOn(t, rig.Encode(t, walkClip, hurry), "", "sensitivity: 0")
		b.Open("http://" + s.page + "/#/near-misses")
		b.Click(".event", "no alert")
		b.Await(`document.querySelector("video")?.duration > 1 && document.querySelector("dialog img")?.naturalWidth > 0`)
		require.Empty(t, s.messages().of(alert.AnomalyStarted))
		require.Empty(t, s.events(""))
		b.CheckLayoutAndNames()
		b.Screenshot("near-miss")
		b.Click("dialog button", "Always tell me")
		b.AwaitText("dialog", "always alerts")
		s.awaitNext(alert.AnomalyStarted, isAsked)

		b.Click("dialog button", "Keep")
		b.AwaitText("dialog", "It is kept")
		b.Click("dialog button", "Delete")
		b.Click("dialog button", "Delete it for good")
		b.AwaitText(".toast", "are deleted")
		require.Empty(t, s.events("kept=true"))
		b.Click("nav a", "Cameras")
		b.AwaitText(".scorecards", "0 normal, 1 always told")
		b.AwaitText(".scorecards", "the usual hours")
		b.AwaitText(".event", " GMT+9")
		b.CheckLayoutAndNames()
		b.Screenshot("scorecard")
	})
}
