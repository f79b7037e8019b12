package spool

import (
	"os"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/natsserver"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func open(t *testing.T, dir string) (*Spool, *natstest.Log) {
	log := natstest.NewLog()
	server := natstest.Must(natsserver.Start(natsserver.Options{Dir: dir, MaxStore: 8 << 30, Log: log.Logger}))
	conn := natstest.Must(server.Connect())
	s := Open(t.Context(), Options{
		Dir: dir, Conn: conn, StartStore: server.RestartJetStream, Forwarded: true, Reporter: log.Reporter,
	})
	t.Cleanup(func() {
		s.Close()
		conn.Close()
		server.Close()
	})
	return s, log
}

func TestAFullDiskFailsAtOnceAndStoringResumesWithRoom(t *testing.T) {
	if !natstest.InOwnProcess(t) {
		return
	}
	s, log := open(t, t.TempDir())
	live := natstest.Must(s.options.Conn.SubscribeSync("oddcam.>"))
	natstest.Must(s.Append(t.Context(), natstest.Status(1)))

	free := natstest.FillDisk(t)
	bypassing := []alert.Message{
		natstest.Status(2), natstest.Anomaly(alert.AnomalyEnded, "e", alert.Attachments{Snapshot: []byte("picture")}),
	}
	_, err := s.Append(t.Context(), bypassing[0])
	require.Error(t, err)
	require.Contains(t, log.Faults(), "file too large")
	require.Equal(t, "1", natstest.Must(s.Oldest(t.Context())).ID, "the backlog can still be read")
	s.Advance(true)
	s.Bypassed(bypassing[0])
	_, err = s.Append(t.Context(), bypassing[1])
	require.ErrorContains(t, err, "file too large", "the store is not waited for again")
	s.Bypassed(bypassing[1])

	free()
	natstest.Await(t, func() bool { return log.Faults() == "" })
	natstest.Must(s.Append(t.Context(), natstest.Status(4)))
	require.EqualValues(t, 1, s.Backlog(), "what bypassed the spool is not sent again")
	past := history.New(s.options.Conn.JS)
	event, _ := natstest.Must(past.Timeline(t.Context())).Find("e")
	require.Equal(t, "picture", string(natstest.Must(past.Fetch(t.Context(), evidence.Bucket, event.Evidence.Snapshot))))
	for _, id := range []string{"1", "2", bypassing[1].ID, "4"} {
		require.Equal(t, id, natstest.Must(live.NextMsg(time.Minute)).Header.Get(jetstream.MsgIDHeader),
			"subscribers hear each once")
	}
}

func TestASpoolOpensOnAFullDisk(t *testing.T) {
	if !natstest.InOwnProcess(t) {
		return
	}
	dir := t.TempDir()
	free := natstest.FillDisk(t)
	s, log := open(t, dir)
	_, err := s.Append(t.Context(), natstest.Status(1))
	require.ErrorContains(t, err, "file too large")
	free()
	natstest.Await(t, func() bool { return log.Faults() == "" })
	natstest.Must(s.Append(t.Context(), natstest.Status(1)))
}

func TestPositionFormats(t *testing.T) {
	s := &Spool{options: Options{Dir: "testdata/v1"}}
	require.Equal(t, position{Version: 1, Last: 9, Messages: 7, Sent: 8, Unstored: 5},
		natstest.Must(s.loadPosition(t.Context())))

	s.options.Dir = "testdata/v2"
	require.Equal(t, map[string]hold{"gate": {4, 2}}, natstest.Must(s.loadPosition(t.Context())).Held)

	s.options.Dir = t.TempDir()
	require.NoError(t, os.WriteFile(s.options.Dir+"/"+positionFile, []byte(`{"version": 3}`), 0o600))
	_, err := s.loadPosition(t.Context())
	require.ErrorContains(t, err, "has format 3")
}
