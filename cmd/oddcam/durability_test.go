package main

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/alert"
)

// stored returns all that a server's stream holds.
func stored(t *testing.T, url string) messages {
	client, err := nats.Connect(url)
	require.NoError(t, err)
	defer client.Close()
	js, err := jetstream.New(client)
	require.NoError(t, err)
	stream, err := js.Stream(t.Context(), "ODDCAM")
	if err != nil {
		return nil
	}
	var all messages
	for sequence := range stream.CachedInfo().State.LastSeq {
		msg, err := stream.GetMsg(t.Context(), sequence+1)
		require.NoError(t, err)
		all = append(all, decode(t, string(msg.Data)))
	}
	return all
}

func (all messages) ids() []string {
	var ids []string
	for _, m := range all {
		ids = append(ids, m.ID)
	}
	return ids
}

// requireWholeEvents checks that each event starts, is updated and ends, in that order.
func requireWholeEvents(t *testing.T, all messages) {
	open := map[string]bool{}
	for _, m := range all {
		if m.Anomaly != nil {
			require.Equal(t, m.Type != alert.AnomalyStarted, open[m.Anomaly.EventID], "%s out of turn", m.ID)
			open[m.Anomaly.EventID] = m.Type != alert.AnomalyEnded
		}
	}
	require.NotContains(t, slices.Collect(maps.Values(open)), true, "an event was never ended")
}

func TestNoAlertIsLostOrOutOfOrderAcrossKills(t *testing.T) {
	live(t)
	rounds := 1
	if soaking {
		rounds = 10
	}
	rng := rand.New(rand.NewPCG(1, 1))
	dir := t.TempDir()
	server := rig.StartNATS(t)
	clip := filepath.Join(dir, "race.avi") // a cyclist is in view from its first frame
	require.NoError(t, filmScene(t.Context(), clip, scene.New(2, -time.Second), 5*time.Second))
	args := []string{clip, "--model", sceneModel, "--state", dir, "--nats", server.URL}

	// What oddcam has printed, it has promised to deliver.
	var promised messages
	p, serverUp := startRun(t, args...), true
	kill := func() {
		p.Stop(syscall.SIGKILL)
		promised, p = append(promised, p.messages()...), startRun(t, args...)
	}
	for range rounds {
		p.awaitMessage(alert.AnomalyStarted) // so that one kill is within an event, however slow the machine
		kill()
		for range 5 {
			time.Sleep(time.Duration(rng.IntN(2000)) * time.Millisecond)
			switch {
			case rng.IntN(5) < 3:
				kill()
			case serverUp:
				server.Kill()
				serverUp = false
			default:
				server.Start()
				serverUp = true
			}
		}
	}
	if !serverUp {
		server.Start()
	}
	p.Stop(syscall.SIGTERM)
	last := startRun(t, args...)
	require.Zero(t, last.Status())
	promised = slices.Concat(promised, p.messages(), last.messages())
	require.Greater(t, len(promised.of(alert.AnomalyStarted)), rounds)

	all := stored(t, server.URL)
	wanted := promised.ids()
	require.Equal(t, wanted, slices.DeleteFunc(all.ids(), func(id string) bool { return !slices.Contains(wanted, id) }))
	requireWholeEvents(t, all)
	require.True(t, slices.ContainsFunc(all.of(alert.AnomalyEnded), func(m alert.Message) bool {
		return m.Anomaly.Interrupted
	}))
	t.Logf("%d messages promised, %d delivered", len(promised), len(all))
}

func TestWatchResumesWhereItStopped(t *testing.T) {
	t.Parallel()
	server := rig.StartNATS(t)
	following := start(t, "watch", "--json", "--nats", server.URL)
	following.awaitLog("subscribed")
	var all messages
	for range 2 {
		sent := succeed(t, "replay", rideClip, "--model", sceneModel, "--json", "--nats", server.URL).messages()
		resumed := start(t, "watch", "--json", "--nats", server.URL, "--resume", "me")
		resumed.awaitMessage(alert.AnomalyEnded)
		require.Zero(t, resumed.Stop(syscall.SIGINT))
		require.Equal(t, sent, resumed.messages())
		all = append(all, sent...)
	}
	rig.Await(t, "the live watch", func() bool { return len(following.messages()) >= len(all) })
	require.Equal(t, all, following.messages())
}

func TestAFullDiskKeepsNoAlertFromAnotherServer(t *testing.T) {
	live(t)
	url, camera := rig.StartNATS(t).URL, rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "", "")
	p := startRun(t, camera.URL(), "--nats", url, "--model", sceneModel, "--state", t.TempDir())
	watcher := start(t, "watch", "--json", "--nats", url)
	watcher.awaitLog("subscribed")
	p.awaitStates("camera", "watching")
	limitFiles := func(size uint64) {
		require.NoError(t, unix.Prlimit(p.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	limitFiles(0)
	camera.Film.Store(rig.Encode(t, rideClip, "null"))
	watcher.awaitMessage(alert.AnomalyStarted)
	camera.Film.Store(rig.Encode(t, walkClip, "null"))
	watcher.awaitMessage(alert.AnomalyEnded)
	limitFiles(unix.RLIM_INFINITY)
	p.awaitLog("alerts are stored again")
	require.Zero(t, p.Stop(syscall.SIGTERM))
	require.Equal(t, p.messages().ids(), stored(t, url).ids())
	require.Equal(t, 1, strings.Count(p.Stderr.String(), "alerts cannot be stored"))
}

func TestOutputThatNobodyReadsDelaysNeitherDeliveryNorStopping(t *testing.T) {
	t.Parallel()
	unread, full, err := os.Pipe()
	require.NoError(t, err)
	defer unread.Close()
	defer full.Close()
	size, err := unix.FcntlInt(full.Fd(), unix.F_GETPIPE_SZ, 0)
	require.NoError(t, err)
	_, err = full.Write(make([]byte, size))
	require.NoError(t, err)

	server := rig.StartNATS(t)
	p := rig.StartInto(t, full, "oddcam", nil, "run", rideClip, "--model", sceneModel, "--json", "--nats",
		server.URL, "--listen", "")
	rig.Await(t, "an alert", func() bool { return len(stored(t, server.URL).of(alert.AnomalyStarted)) > 0 })
	require.Zero(t, p.Stop(syscall.SIGTERM))
	requireWholeEvents(t, stored(t, server.URL))
}
