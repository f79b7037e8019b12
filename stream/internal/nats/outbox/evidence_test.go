package outbox

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func TestEvidenceWaitsOutAnOutageAndARestart(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, withJetStream)
	server.Stop()
	options := to(server.Remote(""))
	options.State = t.TempDir()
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
	require.Equal(t, "picture", string(natstest.Must(history.Fetch(t.Context(), js, e.Bucket, e.Snapshot))))
	require.Equal(t, clip, natstest.Must(history.Fetch(t.Context(), js, e.Bucket, e.Clip)))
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

func TestASiteMakesRoomOnItsHubWithWhatTheShippedConfigAllows(t *testing.T) {
	t.Parallel()
	config := string(natstest.Must(os.ReadFile("../../../../configs/hub.conf")))
	_, accounts, found := strings.Cut(config, "no_auth_user")
	require.True(t, found)
	accounts = "no_auth_user" + accounts
	hub := natstest.Start(t, "jetstream { domain: hub }\nleafnodes { listen: '127.0.0.1:-1' }\n"+
		strings.ReplaceAll(accounts, "$QUARRY_PASSWORD", "s3cret"))
	options := to(connect.Remote{})
	options.Listen, options.Retention = "127.0.0.1:0", history.Retention{Age: time.Hour, MiB: 4}
	options.Hub.URL = fmt.Sprintf("nats-leaf://quarry:s3cret@127.0.0.1:%d", natstest.Must(hub.Varz(nil)).LeafNode.Port)
	b := open(t, options)
	for event := range 6 {
		m := natstest.Anomaly(alert.AnomalyEnded, strconv.Itoa(event), alert.Attachments{Clip: make([]byte, 1<<20)})
		m.Anomaly.Camera = "quarry-gate"
		b.sender.Send(m)
		b.awaitSent(t)
	}
	all, js := stored(t, hub.Remote("")), natstest.Dial(t, hub.Remote("")).JS
	first, last := all[0].Anomaly.Evidence, all[5].Anomaly.Evidence
	require.Equal(t, "ODDCAM_EVIDENCE_quarry", last.Bucket)
	require.Len(t, natstest.Must(history.Fetch(t.Context(), js, last.Bucket, last.Clip)), 1<<20)
	_, err := history.Fetch(t.Context(), js, first.Bucket, first.Clip)
	require.ErrorIs(t, err, history.ErrNoObject)
}

func TestEvidenceThatCannotBeReadIsTriedAgainAndThenCounted(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, withJetStream)
	server.Stop()
	b := open(t, to(server.Remote("")))
	attached := alert.Attachments{Snapshot: []byte("picture"), Clip: make([]byte, 3<<20)}
	natstest.Must(b.sender.Deliver(t.Context(), natstest.Anomaly(alert.AnomalyEnded, "e", attached)))
	require.NoError(t, natstest.Must(b.JetStream().Stream(t.Context(), "OBJ_ODDCAM_EVIDENCE")).DeleteMsg(t.Context(), 2))

	server.Restart()
	b.awaitSent(t)
	e := stored(t, server.Remote(""))[0].Anomaly.Evidence
	require.Equal(t, []bool{true, false}, []bool{e.Snapshot != "", e.Clip != ""})
	require.EqualValues(t, 1, b.log.Dropped()["evidence"])
	require.Contains(t, b.log.String(), "sent on without evidence that cannot be read")
}

func TestInventoryFormat1Opens(t *testing.T) {
	state := t.TempDir()
	require.NoError(t, os.CopyFS(state, os.DirFS("testdata/inventory-v1")))
	faults := open(t, EmbeddedOptions{State: state}).log.Faults()
	require.Contains(t, faults, "secrets.json is lost")
	require.Contains(t, faults, "stored alerts are lost: 3 of the 3")
}
