package rig

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Link relays TCP to a server.
type Link struct {
	Address string
	// A broken link swallows what is sent, and closes nothing.
	Broken atomic.Bool
	// Bytes counts those of both directions.
	Bytes atomic.Int64
}

// StartLink starts a link to an address.
func StartLink(t *testing.T, server string) *Link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	l := &Link{Address: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", server)
			if err != nil {
				_ = near.Close()
				continue
			}
			go l.relay(far, near)
			go l.relay(near, far)
		}
	}()
	return l
}

func (l *Link) relay(to, from net.Conn) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if l.Broken.Load() {
			_, _ = io.Copy(io.Discard, from) // with a gap in it, the connection is of no more use
			return
		}
		l.Bytes.Add(int64(n))
		if _, unsent := to.Write(buffer[:n]); err != nil || unsent != nil {
			return
		}
	}
}
