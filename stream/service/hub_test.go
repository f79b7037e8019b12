package service

import (
	"net"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

// A hub is a real server that a shop sends to, over a link that can be cut. A leaf node's own link
// is a socket, which would stop the made-up clock.
type hub struct {
	*server.Server
	js jetstream.JetStream

	mu    sync.Mutex
	isCut bool
	links []net.Conn
}

func newHub(t *testing.T) *hub {
	options := &server.Options{JetStream: true, StoreDir: t.TempDir(), DontListen: true, NoSigs: true}
	h := &hub{Server: natstest.Must(server.NewServer(options))}
	h.Start()
	require.True(t, h.ReadyForConnections(time.Minute))
	h.js = natstest.Must(jetstream.New(natstest.Must(nats.Connect("", nats.InProcessServer(h)))))
	return h
}

// Dial implements [nats.CustomDialer].
func (h *hub) Dial(string, string) (net.Conn, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.isCut {
		return nil, syscall.ECONNREFUSED
	}
	link, err := h.InProcessConn()
	h.links = append(h.links, link)
	return link, err
}

func (h *hub) cut(isCut bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.isCut = isCut
	for ; isCut && len(h.links) > 0; h.links = h.links[1:] {
		_ = h.links[0].Close()
	}
}

func (h *hub) close() {
	h.js.Conn().Close()
	time.Sleep(time.Millisecond)
	h.Shutdown()
	h.WaitForShutdown()
}
