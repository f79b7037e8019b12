package bus_test

import (
	"bytes"
	"context"
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
)

func anomaly(kind alert.Type, event string, attached alert.Attachments) alert.Message {
	return alert.Message{ID: event + string(kind), Type: kind, Attached: attached, Anomaly: &alert.Anomaly{Camera: "c", EventID: event}}
}

func nextAnomalies(t *testing.T, s *bus.Subscription, n int) (all []*alert.Anomaly) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_ = s.Each(ctx, func(m alert.Message) error {
		if all = append(all, m.Anomaly); len(all) == n {
			return context.Canceled
		}
		return nil
	})
	require.Len(t, all, n)
	return all
}

func TestEvidenceWaitsOutAnOutageAndARestart(t *testing.T) {
	down := startServer(t, &server.Options{})
	remote, port := bus.Remote{URL: down.ClientURL()}, down.Addr().(*net.TCPAddr).Port
	down.Shutdown()
	options := bus.OutboxOptions{Dir: t.TempDir(), Remote: remote}
	outbox := must(bus.OpenOutbox(t.Context(), options))
	clip := bytes.Repeat([]byte("clip"), 500_000) // more than a message can hold
	outbox.Send(anomaly(alert.AnomalyStarted, "e", alert.Attachments{Snapshot: []byte("picture")}))
	outbox.Send(anomaly(alert.AnomalyEnded, "e", alert.Attachments{Clip: clip}))
	outbox.Close()

	outbox = must(bus.OpenOutbox(t.Context(), options))
	defer outbox.Close()
	require.EqualValues(t, 2, outbox.Unsent())
	startServer(t, &server.Options{JetStream: true, Port: port})
	client := connect(t, remote)
	got := nextAnomalies(t, must(client.Resume(t.Context(), "test")), 2)
	require.Empty(t, got[0].Evidence.Clip)
	e := got[1].Evidence
	require.Equal(t, got[0].Evidence.Snapshot, e.Snapshot)
	require.Equal(t, "picture", string(must(client.Fetch(t.Context(), e.Bucket, e.Snapshot))))
	require.Equal(t, clip, must(client.Fetch(t.Context(), e.Bucket, e.Clip)))
}

func TestWhatAServerCannotKeepIsNotNamed(t *testing.T) {
	for _, options := range []*server.Options{{}, {JetStream: true, JetStreamMaxStore: 1 << 20}} {
		remote := bus.Remote{URL: startServer(t, options).ClientURL()}
		subscription := must(connect(t, remote).Subscribe())
		outbox := must(bus.OpenOutbox(t.Context(), bus.OutboxOptions{Dir: t.TempDir(), Remote: remote}))
		outbox.Send(anomaly(alert.AnomalyStarted, "e", alert.Attachments{Snapshot: []byte("picture")}))
		require.Zero(t, nextAnomalies(t, subscription, 1)[0].Evidence)
		outbox.Close()
	}
}

func TestTheOldestEvidenceMakesRoom(t *testing.T) {
	outbox := must(bus.OpenOutbox(t.Context(), bus.OutboxOptions{
		Dir: t.TempDir(), Listen: "127.0.0.1:0", Retention: bus.Retention{Age: time.Hour, MiB: 4},
	}))
	defer outbox.Close()
	client := connect(t, bus.Remote{URL: outbox.URL()})
	subscription := must(client.Subscribe())
	var clips []string
	for i := range 30 {
		outbox.Send(anomaly(alert.AnomalyStarted, strconv.Itoa(i), alert.Attachments{Clip: make([]byte, 300_000)}))
		clips = append(clips, nextAnomalies(t, subscription, 1)[0].Evidence.Clip)
	}
	require.NotContains(t, clips, "")
	_, err := outbox.Fetch(t.Context(), clips[0])
	require.ErrorIs(t, err, bus.ErrNoObject)
	require.Len(t, must(outbox.Fetch(t.Context(), clips[22])), 300_000)

	outbox.Send(anomaly(alert.AnomalyEnded, "0", alert.Attachments{}))
	require.Zero(t, nextAnomalies(t, subscription, 1)[0].Evidence, "its clip has gone since it started")

	conn := must(nats.Connect(outbox.URL()))
	defer conn.Close()
	status := must(must(must(jetstream.New(conn)).ObjectStore(t.Context(), bus.EvidenceBucket)).Status(t.Context()))
	require.Equal(t, time.Hour, status.TTL())
	require.Less(t, status.Size(), uint64(4<<20))
}

func TestTheTimelineFiltersWhatAnEarlierRunStored(t *testing.T) {
	options, noon := bus.OutboxOptions{Dir: t.TempDir(), Listen: "127.0.0.1:0"}, time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	outbox := must(bus.OpenOutbox(t.Context(), options))
	for i, camera := range []string{"a", "b", "a", "a"} {
		event := alert.Anomaly{Camera: camera, EventID: strconv.Itoa(i), StartedAt: noon.Add(time.Duration(i) * time.Hour), Zones: []string{strconv.Itoa(i % 2)}}
		outbox.Send(event.End(noon))
	}
	outbox.Close()
	outbox = must(bus.OpenOutbox(t.Context(), options))
	defer outbox.Close()
	require.Eventually(t, func() bool { _, ok := must(outbox.Timeline(t.Context())).Find("3"); return ok }, time.Minute, time.Millisecond)

	for want, filter := range map[string]bus.Filter{
		"321": {}, "320": {Camera: "a"}, "31": {Zone: "1"}, "21": {Since: noon.Add(time.Hour), Until: noon.Add(3 * time.Hour)},
	} {
		var got string
		for _, event := range must(outbox.Timeline(t.Context())).Latest(filter, 3) {
			got += event.EventID
		}
		require.Equal(t, want, got)
	}
}
