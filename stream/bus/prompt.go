package bus

import (
	"errors"
	"net"
	"sync/atomic"
	"time"
)

// A depot pings once a pingPeriod, so only a process that was stopped, or a link
// that is blocked, goes maxSilence without a write.
const pingPeriod, maxSilence = time.Second, 4 * time.Second

var errStalled = errors.New("the connection was stalled, so what waited on it is dropped")

// A promptDialer makes connections that send soon or never. A message which was
// handed over under a lease must not arrive after another worker has the camera.
type promptDialer struct{}

func (promptDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.DialTimeout(network, address, requestTimeout)
	if err != nil {
		return nil, err
	}
	// Or the kernel would go on sending after the connection is given up.
	_ = conn.(*net.TCPConn).SetLinger(0)
	return newPromptConn(conn), nil
}

type promptConn struct {
	net.Conn
	wrote atomic.Pointer[time.Time]
}

func newPromptConn(conn net.Conn) *promptConn {
	c := &promptConn{Conn: conn}
	c.wrote.Store(new(time.Now()))
	return c
}

func (c *promptConn) Write(p []byte) (int, error) {
	if last := c.wrote.Swap(new(time.Now())); time.Since(*last) > maxSilence {
		_ = c.Close()
		return 0, errStalled
	}
	return c.Conn.Write(p)
}
