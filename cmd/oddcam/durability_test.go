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

func TestNoAlertIsLostOrOutOfOrderAcrossFiftyKills(t *testing.T) {
	realTime(t)
	rng := rand.New(rand.NewPCG(1, 1))
	dir := t.TempDir()
	server := rig.StartNATS(t)
	clip := filepath.Join(dir, "race.avi") // a cyclist is in view from its first frame
	require.NoError(t, filmScene(t.Context(), clip, scene.New(2, -time.Second), 5*time.Second))
	args := []string{clip, "--model", sceneModel, "--state", dir, "--nats", server.URL}

	// What oddcam has printed, it has promised to deliver.
	var promised messages
	p, serverUp := startRun(t, args...), true
	for kills := 0; kills < 50; {
		time.Sleep(time.Duration(rng.IntN(2000)) * time.Millisecond)
		switch {
		case rng.IntN(5) < 3:
			p.Stop(syscall.SIGKILL)
			promised, p = append(promised, p.messages()...), startRun(t, args...)
			kills++
		case serverUp:
			server.Kill()
			serverUp = false
			kills++
		default:
			server.Start()
			serverUp = true
		}
	}
	if !serverUp {
		server.Start()
	}
	p.Stop(syscall.SIGTERM)
	last := startRun(t, args...)
	require.Zero(t, last.Status())
	promised = slices.Concat(promised, p.messages(), last.messages())
	require.Greater(t, len(promised.of(alert.AnomalyStarted)), 3)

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
	server := rig.StartNATS(t)
	live := start(t, "watch", "--json", "--nats", server.URL)
	live.awaitLog("subscribed")
	var all messages
	for range 2 {
		sent := succeed(t, "replay", rideClip, "--model", sceneModel, "--json", "--nats", server.URL).messages()
		resumed := start(t, "watch", "--json", "--nats", server.URL, "--resume", "me")
		resumed.awaitMessage(alert.AnomalyEnded)
		require.Zero(t, resumed.Stop(syscall.SIGINT))
		require.Equal(t, sent, resumed.messages())
		all = append(all, sent...)
	}
	rig.Await(t, "the live watch", func() bool { return len(live.messages()) >= len(all) })
	require.Equal(t, all, live.messages())
}

func TestLearningOutlastsACrash(t *testing.T) {
	realTime(t)
	dir := t.TempDir()
	checkpoint := filepath.Join(dir, "models", "camera.model")
	args := []string{walkClip, "--state", dir, "--warmup", "2s"}
	p := startRun(t, args...)
	p.awaitStates("camera", "learning", "watching")

	second := startRun(t, args...)
	require.Equal(t, exitFailed, second.Status())
	require.Contains(t, second.Stderr.String(), "another oddcam is using this state folder")

	rig.Await(t, "a checkpoint", func() bool { return unix.Access(checkpoint, unix.F_OK) == nil })
	p.Stop(syscall.SIGKILL)
	p = startRun(t, args...)
	p.awaitStates("camera", "watching")
	require.Zero(t, p.Stop(syscall.SIGTERM))

	damaged := readFile(t, checkpoint)[:1000]
	writeFile(t, checkpoint, damaged)
	p = startRun(t, args...)
	p.awaitStates("camera", "learning")
	p.awaitLog("checkpoint set aside")
	aside, _ := filepath.Glob(checkpoint + ".set-aside-*")
	require.Equal(t, damaged, readFile(t, aside[0]))
}

func TestAFullDiskStopsNeitherDetectionNorLiveAlerts(t *testing.T) {
	for _, server := range []string{"embedded", "remote"} {
		t.Run(server, func(t *testing.T) {
			realTime(t)
			url := rig.FreeAddress(t)
			args := []string{"--nats-listen", url}
			if server == "remote" {
				url = rig.StartNATS(t).URL
				args = []string{"--nats", url}
			}
			source := rig.StartMJPEG(t, scene.New(2, 4*time.Second), time.Second/10)
			p := startRun(t, append(args, source, "--model", sceneModel, "--state", t.TempDir())...)
			p.awaitStates("camera", "watching")
			limitFiles := func(size uint64) {
				require.NoError(t, unix.Prlimit(p.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
			}
			limitFiles(0)

			watcher := start(t, "watch", "--json", "--nats", url)
			watcher.awaitMessage(alert.AnomalyEnded)
			require.Len(t, watcher.messages().of(alert.AnomalyStarted), 1)
			limitFiles(unix.RLIM_INFINITY)
			p.awaitLog("alerts are stored again")
			require.Equal(t, p.messages().ids(), stored(t, url).ids())
			require.Zero(t, p.Stop(syscall.SIGTERM))
			require.Equal(t, 1, strings.Count(p.Stderr.String(), "alerts cannot be stored"))
		})
	}
}

func TestOutputThatNobodyReadsDelaysNeitherDeliveryNorStopping(t *testing.T) {
	realTime(t)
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
