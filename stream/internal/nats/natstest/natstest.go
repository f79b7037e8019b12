// Package natstest gives tests a real NATS server in their own process, on loopback.
package natstest

import (
	"bytes"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// A Server can be stopped, and started again at the same address.
type Server struct {
	*server.Server
	// Options may be changed while the server is stopped.
	Options *server.Options
	t       *testing.T
}

// Start starts a server with the text of a config, such as "jetstream: true".
func Start(t *testing.T, config string) *Server {
	path := filepath.Join(t.TempDir(), "nats.conf")
	require.NoError(t, os.WriteFile(path, []byte("listen: '127.0.0.1:-1'\n"+config), 0o600))
	return StartWith(t, Must(server.ProcessConfigFile(path)))
}

// StartWith starts a server with some options.
func StartWith(t *testing.T, options *server.Options) *Server {
	options.Host, options.Port = "127.0.0.1", server.RANDOM_PORT
	options.StoreDir, options.NoSigs = t.TempDir(), true
	s := &Server{Options: options, t: t}
	s.Restart()
	options.Port = s.Addr().(*net.TCPAddr).Port
	t.Cleanup(s.Stop)
	return s
}

// Restart starts a stopped server again.
func (s *Server) Restart() {
	s.Server = Must(server.NewServer(s.Options.Clone()))
	s.Start()
	require.True(s.t, s.ReadyForConnections(time.Minute))
}

// Stop stops the server.
func (s *Server) Stop() {
	s.Shutdown()
	s.WaitForShutdown()
}

// Remote returns how to reach the server, as a user whose password is its name, if any.
func (s *Server) Remote(user string) connect.Remote {
	if user != "" {
		user += ":" + user + "@"
	}
	return connect.Remote{URL: fmt.Sprintf("nats://%s127.0.0.1:%d", user, s.Options.Port)}
}

// Dial returns a connection that closes with the test.
func Dial(t *testing.T, r connect.Remote) *connect.Conn {
	conn := Must(connect.Dial(r, slog.New(slog.DiscardHandler)))
	t.Cleanup(conn.Close)
	return conn
}

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Await waits for something that is bound to happen.
func Await(t *testing.T, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, 20*time.Second, 20*time.Millisecond)
}

// Status returns a status message of the camera "c", with a number for its ID.
func Status(id int) alert.Message {
	return alert.Message{
		ID: strconv.Itoa(id), Type: alert.CameraStatus, Status: &alert.Status{Camera: "c", State: "watching"},
	}
}

// Anomaly returns a message about an event of the camera "c".
func Anomaly(kind alert.Type, event string, attached alert.Attachments) alert.Message {
	return alert.Message{
		ID: event + "/" + string(kind), Type: kind, Attached: attached, Anomaly: &alert.Anomaly{Camera: "c", EventID: event},
	}
}

// A Log is a reporter whose lines can be read back.
type Log struct {
	fault.Reporter
	mu   sync.Mutex
	text bytes.Buffer
}

// NewLog returns an empty log.
func NewLog() *Log {
	l := new(Log)
	l.Reporter = fault.NewReporter(slog.New(slog.NewTextHandler(l, nil)))
	return l
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Faults returns the present faults as one text.
func (l *Log) Faults() (text string) {
	for _, f := range l.Present() {
		text += fmt.Sprintf("%s: %s (blocking: %t)\n", f.Summary, f.Cause, f.Blocking)
	}
	return text
}
