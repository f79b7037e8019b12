package broker_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/evidence"
	"github.com/oddcam/oddcam/stream/internal/natstest"
)

func TestEvidenceWaitsOutAnOutageAndARestart(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, withJetStream)
	server.Stop()
	options := to(server.Remote(""))
	options.Dir = t.TempDir()
	b := open(t, options)
	clip := bytes.Repeat([]byte("clip"), 500_000) // more than a message can hold
	b.sender.Send(natstest.Anomaly(alert.AnomalyStarted, "e", alert.Attachments{Snapshot: []byte("picture")}))
	b.sender.Send(natstest.Anomaly(alert.AnomalyEnded, "e", alert.Attachments{Clip: clip}))
	b.stop()

	b = open(t, options)
	require.EqualValues(t, 2, b.Unsent())
	server.Restart()
	b.awaitSent(t)
	all, js := stored(t, options.Remote), natstest.Dial(t, options.Remote).JS
	require.Empty(t, all[0].Anomaly.Evidence.Clip)
	e := all[1].Anomaly.Evidence
	require.Equal(t, all[0].Anomaly.Evidence.Snapshot, e.Snapshot)
	require.Equal(t, "picture", string(natstest.Must(evidence.Fetch(t.Context(), js, e.Bucket, e.Snapshot))))
	require.Equal(t, clip, natstest.Must(evidence.Fetch(t.Context(), js, e.Bucket, e.Clip)))
}

func TestWhatAServerCannotKeepIsNotNamed(t *testing.T) {
	t.Parallel()
	remote := natstest.Start(t, "jetstream { max_file: 1MB }").Remote("")
	b := open(t, to(remote))
	b.sender.Send(natstest.Anomaly(alert.AnomalyStarted, "e", alert.Attachments{Snapshot: []byte("picture")}))
	b.awaitSent(t)
	require.Zero(t, stored(t, remote)[0].Anomaly.Evidence)
	require.Contains(t, b.log.Faults(), "evidence cannot be stored")
}
