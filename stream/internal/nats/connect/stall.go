package connect

import (
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// A connection that pings once a pingPeriod goes maxSilence without a write only if its
// process was stopped or its link is blocked.
const (
	pingPeriod = time.Second
	maxSilence = 4 * time.Second
)

var errStalled = errors.New("the connection was stalled, so what waited on it is dropped")

// DropWhenStalled makes a connection send soon or never. A message that was handed over
// under a lease must not arrive after another worker has the camera.
func DropWhenStalled(o *nats.Options) error {
	o.PingInterval = pingPeriod
	o.CustomDialer = stallDialer{}
	return nil
}

type stallDialer struct{}

func (stallDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.DialTimeout(network, address, RequestTimeout)
	if err != nil {
		return nil, err
	}
	// With lingering, the kernel would go on sending after the connection is given up.
	_ = conn.(*net.TCPConn).SetLinger(0)
	return newStallConn(conn), nil
}

// A stallConn closes itself at the first write after a long silence.
type stallConn struct {
	net.Conn
	lastWrite atomic.Pointer[time.Time]
}

func newStallConn(conn net.Conn) *stallConn {
	c := &stallConn{Conn: conn}
	c.lastWrite.Store(new(time.Now()))
	return c
}

func (c *stallConn) Write(p []byte) (int, error) {
	last := c.lastWrite.Swap(new(time.Now()))
	if time.Since(*last) > maxSilence {
		_ = c.Close()
		return 0, errStalled
	}
	return c.Conn.Write(p)
}
