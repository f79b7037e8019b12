package outbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

const withJetStream = "jetstream: true"

// A box is a broker with a spool, and its one sender.
type box struct {
	*Broker
	sender *Sender
	log    *natstest.Log
	stop   func()
}

func open(t *testing.T, o EmbeddedOptions) *box {
	b := &box{log: natstest.NewLog()}
	o.Reporter, o.Listen = b.log.Reporter, "127.0.0.1:0"
	if o.State == "" {
		o.State = t.TempDir()
	}
	b.Broker = natstest.Must(OpenEmbedded(t.Context(), o))
	b.sender = b.NewSender(connect.AnyCamera, nil)
	b.stop = sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second/5)
		defer cancel()
		b.sender.Close(ctx)
		b.Close()
	})
	t.Cleanup(b.stop)
	return b
}

func to(remote connect.Remote) EmbeddedOptions {
	return EmbeddedOptions{Options: Options{Remote: remote}}
}

func (b *box) send(ids ...int) {
	for _, id := range ids {
		b.sender.Send(natstest.Status(id))
	}
}

func (b *box) awaitSent(t *testing.T) { natstest.Await(t, func() bool { return b.Unsent() == 0 }) }

func (b *box) awaitFault(t *testing.T, text string) {
	natstest.Await(t, func() bool { return strings.Contains(b.log.Faults(), text) })
}

// stored returns what all of a server's streams of alerts hold.
func stored(t *testing.T, remote connect.Remote) (all []alert.Message) {
	js := natstest.Dial(t, remote).JS
	for _, stream := range natstest.Must(connect.Streams(t.Context(), js, "oddcam.>")) {
		state := stream.CachedInfo().State
		for sequence := state.FirstSeq; sequence <= state.LastSeq && state.Msgs > 0; sequence++ {
			var m alert.Message
			require.NoError(t, json.Unmarshal(natstest.Must(stream.GetMsg(t.Context(), sequence)).Data, &m))
			all = append(all, m)
		}
	}
	return all
}

func ids(messages []alert.Message) string {
	var all []string
	for _, m := range messages {
		all = append(all, m.ID)
	}
	return strings.Join(all, " ")
}

// listen returns a function that gives the IDs which a live subscriber has heard.
func listen(t *testing.T, remote connect.Remote) func() string {
	var mu sync.Mutex
	var heard []string
	conn := natstest.Dial(t, remote)
	natstest.Must(conn.Subscribe("oddcam.>", func(msg *nats.Msg) {
		mu.Lock()
		defer mu.Unlock()
		heard = append(heard, msg.Header.Get(jetstream.MsgIDHeader))
	}))
	require.NoError(t, conn.Flush())
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(heard, " ")
	}
}

func awaitHeard(t *testing.T, heard func() string, want string) {
	t.Helper()
	natstest.Await(t, func() bool { return len(heard()) >= len(want) })
	require.Equal(t, want, heard())
}

func TestAlertsWaitOutAnOutageAndAnOverflowIsReported(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, withJetStream)
	server.Stop()
	options := to(server.Remote(""))
	options.State, options.Capacity = t.TempDir(), 5
	b := open(t, options)
	b.send(1, 2, 3, 4, 5, 6, 7, 8)
	b.awaitFault(t, "NATS is not connected")
	b.stop()
	require.Equal(t, 1, strings.Count(b.log.String(), "overflow"))

	server.Restart()
	b = open(t, options)
	b.awaitSent(t)
	require.Equal(t, "4 5 6 7 8", ids(stored(t, options.Remote)))
	require.Regexp(t, "lost to an overflow.*at_least=3", b.log.String())
	require.EqualValues(t, 3, b.log.Dropped()["alerts"])
}

func TestAnEventLeftOpenIsEndedAtTheNextStart(t *testing.T) {
	t.Parallel()
	options := EmbeddedOptions{State: t.TempDir()}
	b := open(t, options)
	b.sender.Send(natstest.Anomaly(alert.AnomalyStarted, "open", alert.Attachments{}))
	b.stop()
	b = open(t, options)
	b.send(3)
	b.awaitSent(t)
	all := stored(t, connect.Remote{URL: b.URL()})
	require.Equal(t, "open/oddcam.anomaly.started open-ended 3", ids(all))
	require.True(t, all[1].Anomaly.Interrupted)
}

// A leaf node with no JetStream of its own cannot be told from a server with none.
func TestNothingIsLostWhileTheHubOfALeafNodeIsAway(t *testing.T) {
	t.Parallel()
	hub := natstest.Start(t, "jetstream { domain: hub }\nleafnodes { listen: '127.0.0.1:-1' }")
	hub.Options.LeafNode.Port = natstest.Must(hub.Varz(nil)).LeafNode.Port
	leaf := natstest.Start(t, fmt.Sprintf(
		"default_js_domain { '$G': hub }\nleafnodes { reconnect: 1, remotes: [{url: 'nats-leaf://127.0.0.1:%d'}] }",
		hub.Options.LeafNode.Port))
	hub.Stop()

	options := to(leaf.Remote(""))
	options.State = t.TempDir()
	heard, b := listen(t, options.Remote), open(t, options)
	b.send(1, 2)
	awaitHeard(t, heard, "1 2")
	b.awaitSent(t)
	require.Regexp(t, "^the NATS server has no JetStream.*blocking: false", b.log.Faults())
	b.stop()

	hub.Restart()
	b = open(t, options)
	natstest.Await(t, func() bool { return ids(stored(t, hub.Remote(""))) == "1 2" })
	b.awaitSent(t)
	hub.Stop()
	b.send(3, 4)
	b.awaitFault(t, "blocking: true")
	require.EqualValues(t, 2, b.Unsent())
	hub.Restart()
	b.awaitSent(t)
	require.Equal(t, "1 2 3 4", ids(stored(t, hub.Remote(""))))
	natstest.Await(t, func() bool { return b.log.Faults() == "" })
}

func TestAlertsGoAsFarAsAnAccountAllows(t *testing.T) {
	const started = "e/oddcam.anomaly.started"
	everything := &jetstream.StreamConfig{Name: "MINE", Subjects: []string{"oddcam.>"}}
	for name, c := range map[string]struct {
		limits, permissions string
		stream              *jetstream.StreamConfig
		// These are the IDs that end up stored, and a pattern for the faults that remain.
		stored, faults string
	}{
		"max_bytes required":  {limits: "max_bytes_required: true, max_file: 100MB", stored: "1 " + started, faults: "^$"},
		"a stream of its own": {stream: everything, stored: "1 " + started, faults: "^$"},
		"a work queue": {
			stream: &jetstream.StreamConfig{Name: "WORK", Subjects: []string{"oddcam.>"}, Retention: jetstream.WorkQueuePolicy},
			stored: "1 " + started, faults: "^$",
		},
		"another camera's stream": {
			stream: &jetstream.StreamConfig{Name: "GATE", Subjects: []string{"oddcam.gate.>"}},
			stored: "1 " + started, faults: "^$",
		},
		"no status subject": {
			stream: &jetstream.StreamConfig{Name: "SOME", Subjects: []string{"oddcam.*.anomaly.*"}},
			stored: started, faults: "no stream takes oddcam.c.status .blocking: false",
		},
		"publish only": {
			permissions: "publish: 'oddcam.>'", stream: everything, stored: "1 " + started,
			faults: "^evidence cannot be stored.*may not use",
		},
		"publish only, no stream": {permissions: "publish: 'oddcam.>'", faults: "no stream takes oddcam.c.anomaly.started"},
		"no replies": {
			permissions: "publish: 'oddcam.>', subscribe: {deny: '>'}", stream: everything, stored: "1 " + started,
			faults: "not confirmed",
		},
		"no room for a stream": {
			limits: "max_streams: 1", stream: &jetstream.StreamConfig{Name: "OTHER"},
			faults: "refuses a stream.*maximum number.*blocking: true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := natstest.Start(t, fmt.Sprintf(`%s
				accounts { A { jetstream {%s}, users: [{user: admin, password: admin},
					{user: cam, password: cam, permissions {%s}}] } }`,
				withJetStream, c.limits, c.permissions))
			admin := server.Remote("admin")
			if c.stream != nil {
				natstest.Must(natstest.Dial(t, admin).JS.CreateStream(t.Context(), *c.stream))
			}
			heard, b := listen(t, admin), open(t, to(server.Remote("cam")))
			b.send(1)
			b.sender.Send(natstest.Anomaly(alert.AnomalyStarted, "e", alert.Attachments{Snapshot: []byte("picture")}))
			awaitHeard(t, heard, "1 "+started)
			b.awaitSent(t)
			natstest.Await(t, func() bool { return ids(stored(t, admin)) == c.stored })
			require.Regexp(t, c.faults, b.log.Faults())
		})
	}
}

func TestASubjectThatIsDeniedIsNamed(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, withJetStream+"\nauthorization { users: [{user: cam, password: cam, permissions "+
		"{publish: {deny: 'oddcam.c.>'}}}] }")
	b := open(t, to(server.Remote("cam")))
	b.send(1)
	b.awaitFault(t, `Permissions Violation for Publish to "oddcam.c.status" (blocking: true)`)
	require.EqualValues(t, 1, b.Unsent())
}

func TestATruncatedOutboxIsReportedAndLaterAlertsStillGo(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, withJetStream)
	options := to(server.Remote(""))
	options.State = t.TempDir()
	b := open(t, options)
	b.send(1, 2, 3, 4)
	b.awaitSent(t)
	b.stop()
	block := filepath.Join(options.State, "outbox/jetstream/$G/streams/ODDCAM/msgs/1.blk")
	require.NoError(t, os.Truncate(block, natstest.Must(os.Stat(block)).Size()*5/8))

	b = open(t, options)
	require.Regexp(t, "stored alerts are lost.*2 of the 4", b.log.String())
	b.send(5)
	b.awaitSent(t)
	require.Equal(t, "1 2 3 4 5", ids(stored(t, options.Remote)))
}

func TestAnObserverThatBlocksDelaysNeitherDeliveryNorClosing(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, withJetStream)
	options := to(server.Remote(""))
	options.Observe = func(alert.Message) { <-t.Context().Done() }
	b := open(t, options)
	b.send(1, 2, 3)
	b.awaitSent(t)
	b.stop()
	require.Equal(t, "1 2 3", ids(stored(t, options.Remote)))
}

type heldFence struct{ ctx context.Context }

func (heldFence) Held() bool                 { return true }
func (f heldFence) Context() context.Context { return f.ctx }

func TestAWorkerEndsWhatTheLastLeftOpen(t *testing.T) {
	t.Parallel()
	remote := natstest.Start(t, withJetStream).Remote("")
	for _, worker := range []string{"a", "b"} {
		b := natstest.Must(OpenFleet(Options{Remote: remote, Reporter: natstest.NewLog().Reporter}, worker))
		sender := b.NewSender("c", heldFence{t.Context()})
		sender.Send(natstest.Anomaly(alert.AnomalyStarted, worker, alert.Attachments{}))
		sender.Close(t.Context())
		b.Close()
	}
	all := stored(t, remote)
	require.Equal(t, "a/oddcam.anomaly.started a-ended b/oddcam.anomaly.started", ids(all))
	require.False(t, slices.ContainsFunc(all[1:], func(m alert.Message) bool { return m.Worker != "b" }))
}

func TestTheEmbeddedServerRefusesBadAddresses(t *testing.T) {
	taken := natstest.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	for address, want := range map[string]string{":0": "needs a token", taken.Addr().String(): "already in use"} {
		options := EmbeddedOptions{
			Options: Options{Reporter: natstest.NewLog().Reporter}, State: t.TempDir(), Listen: address,
		}
		_, err := OpenEmbedded(t.Context(), options)
		require.ErrorContains(t, err, want)
	}
}
