package outbox

import (
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/store"
)

func openSpool(t *testing.T, dir string) (*disk, *natstest.Log) {
	log := natstest.NewLog()
	o := EmbeddedOptions{Options: Options{Reporter: log.Reporter}, State: dir, Hidden: true}
	server := natstest.Must(o.startServer())
	conn := natstest.Must(server.Connect())
	s := openDisk(t.Context(), o, server, conn, history.New(conn.JS, history.Options{Forwarded: forwarded{}}))
	t.Cleanup(conn.Close)
	t.Cleanup(s.Close)
	return s, log
}

func TestAFullDiskFailsAtOnceAndStoringResumesWithRoom(t *testing.T) {
	if !natstest.InOwnProcess(t) {
		return
	}
	s, log := openSpool(t, t.TempDir())
	live := natstest.Must(s.conn.SubscribeSync("oddcam.>"))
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
	past := s.history
	event, _ := natstest.Must(past.Timeline(t.Context())).Find("e")
	require.Equal(t, "picture", string(natstest.Must(past.Fetch(t.Context(), history.EvidenceBucket,
		event.Evidence.Snapshot))))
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
	s, log := openSpool(t, dir)
	_, err := s.Append(t.Context(), natstest.Status(1))
	require.ErrorContains(t, err, "file too large")
	free()
	natstest.Await(t, func() bool { return log.Faults() == "" })
	natstest.Must(s.Append(t.Context(), natstest.Status(1)))
}

func TestPositionFormats(t *testing.T) {
	s := &disk{options: EmbeddedOptions{State: "testdata/v1"}}
	require.Equal(t, position{Version: 1, Last: 9, Sent: 8, Unstored: 5},
		natstest.Must(s.loadPosition(t.Context())))

	s.options.State = "testdata/v2"
	require.Equal(t, map[string]hold{"gate": {4, 2}}, natstest.Must(s.loadPosition(t.Context())).Held)

	s.options.State = t.TempDir()
	require.NoError(t, store.Folder(s.options.dir()).Write(t.Context(), positionFile, []byte(`{"version": 3}`)))
	_, err := s.loadPosition(t.Context())
	require.ErrorContains(t, err, "has format 3")
}

func TestWhatBypassesAStreamThatWorksIsStoredWithItsEvidence(t *testing.T) {
	s, _ := openSpool(t, t.TempDir())
	s.writing.Lock()
	s.broken = errors.New("another stream has failed")
	s.writing.Unlock()
	s.Bypassed(natstest.Anomaly(alert.AnomalyEnded, "e", alert.Attachments{Snapshot: []byte("picture")}))
	require.NoError(t, s.conn.Flush())
	require.NoError(t, s.repair(t.Context()))
	require.NotEmpty(t, natstest.Must(s.history.Find(t.Context(), "e")).Evidence.Snapshot)
}
