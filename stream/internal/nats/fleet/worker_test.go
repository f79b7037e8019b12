package fleet

import (
	"context"
	"io/fs"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
)

// A site is a server and its workers, in this process.
type site struct {
	t           *testing.T
	options     server.Options
	server      *server.Server
	assignments chan *Assignment
}

func newSite(t *testing.T, cameras ...string) *site {
	t.Parallel()
	s := &site{t: t, assignments: make(chan *Assignment, 100)}
	s.options = server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	}
	s.start()
	s.options.Port = s.server.Addr().(*net.TCPAddr).Port
	t.Cleanup(func() { s.stop() })
	s.add(cameras...)
	return s
}

func (s *site) start() {
	var err error
	s.server, err = server.NewServer(s.options.Clone())
	require.NoError(s.t, err)
	s.server.Start()
	require.True(s.t, s.server.ReadyForConnections(time.Minute))
}

func (s *site) stop() {
	s.server.Shutdown()
	s.server.WaitForShutdown()
}

func (s *site) connect() *nats.Conn {
	conn, err := nats.Connect(s.server.ClientURL(), nats.MaxReconnects(-1), nats.ReconnectWait(period/10),
		nats.ReconnectBufSize(-1))
	require.NoError(s.t, err)
	s.t.Cleanup(conn.Close)
	return conn
}

func (s *site) add(cameras ...string) {
	f, err := Open(s.t.Context(), s.connect())
	require.NoError(s.t, err)
	for _, camera := range cameras {
		require.NoError(s.t, f.Add(s.t.Context(), camera, []byte("{}"), nil))
	}
}

func (s *site) startWorker(name string, capacity int) *Worker {
	w := NewWorker(s.connect(), name, capacity, nil)
	var running sync.WaitGroup
	running.Go(func() {
		w.Run(s.t.Context(), func(ctx context.Context, t *Assignment) {
			s.assignments <- t
			<-ctx.Done()
		})
	})
	s.t.Cleanup(running.Wait)
	return w
}

func (s *site) nextAssignment() *Assignment {
	s.await(func() bool { return len(s.assignments) > 0 })
	return <-s.assignments
}

func (s *site) await(holds func() bool) {
	s.t.Helper()
	require.Eventually(s.t, holds, time.Minute, 10*time.Millisecond)
}

func TestAWorkerThatIsCutOffStopsBeforeAnotherStarts(t *testing.T) {
	s := newSite(t, "gate")
	first := s.startWorker("first", 1)
	old := s.nextAssignment()
	require.NoError(t, old.Write(t.Context(), "file", []byte("learned")))
	s.startWorker("second", 1)
	first.conn.Close()

	successor := s.nextAssignment()
	require.False(t, old.Held())
	require.True(t, successor.Held())
	data, err := successor.Read(t.Context(), "file")
	require.NoError(t, err)
	require.Equal(t, "learned", string(data))
	_, err = successor.Seed(t.Context())
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestAnOutageLongerThanALeaseMovesNothing(t *testing.T) {
	s := newSite(t, "gate", "yard")
	s.startWorker("a", 1)
	s.startWorker("b", 1)
	gate, yard := s.nextAssignment(), s.nextAssignment()
	s.stop()
	s.await(func() bool { return !gate.Held() && !yard.Held() })
	time.Sleep(leaseLife - leaseTrust + period)
	s.start()
	s.await(func() bool { return gate.Held() && yard.Held() })
	require.Empty(t, s.assignments)
}

func TestCamerasBeyondCapacityWait(t *testing.T) {
	s := newSite(t, "a", "b", "c")
	w := s.startWorker("small", 2)
	s.await(func() bool { r := w.Roster(); return len(r.Cameras) == 3 && r.Unclaimed() == 1 })
	require.Never(t, func() bool { return w.Roster().Unclaimed() != 1 }, 2*period, period/10)
	s.startWorker("other", 1)
	s.await(func() bool { return w.Roster().Unclaimed() == 0 })
}

func TestWorkersRebuildBucketsThatAreLost(t *testing.T) {
	s := newSite(t, "gate")
	w := s.startWorker("a", 1)
	old := s.nextAssignment()
	s.stop()
	s.options.StoreDir = t.TempDir()
	s.start()
	s.add("yard")
	require.Equal(t, "yard", s.nextAssignment().Camera)
	require.Error(t, old.Context().Err())
	require.True(t, w.Leased())
}
