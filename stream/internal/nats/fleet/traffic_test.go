package fleet

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

// serverVariable names a config file, with which the test binary is a NATS server.
const serverVariable = "ODDCAM_TEST_SERVER"

const usualDefinition = `{"version":2,"source":"rtsp://admin:${CAMERA_PASSWORD}@camera-0000.example.org/stream",` +
	`"sensitivity":0.5,"warmup_seconds":30,"refit_period_seconds":600}`

func TestMain(m *testing.M) {
	config := os.Getenv(serverVariable)
	if config == "" {
		m.Run()
		return
	}
	s, err := server.NewServer(natstest.Must(server.ProcessConfigFile(config)))
	if err != nil {
		log.Fatal(err)
	}
	s.Start()
	s.WaitForShutdown()
}

// TestCoordinationTraffic is a measurement. The workers and the three servers are
// real, and the cameras do nothing but be held.
func TestCoordinationTraffic(t *testing.T) {
	if os.Getenv("ODDCAM_TRAFFIC") == "" {
		t.Skip("takes minutes, on an idle machine: run make traffic")
	}
	for _, size := range [][2]int{{1000, 10}, {1000, 40}, {1000, 100}, {3000, 100}} {
		name := fmt.Sprintf("%d cameras on %d workers", size[0], size[1])
		t.Run(name, func(t *testing.T) { measureTraffic(t, size[0], size[1]) })
	}
}

// A cluster is three servers, each in a process of its own. It counts what passes between them and its clients.
type cluster struct {
	t         *testing.T
	addresses []string
	servers   []procfs.Proc
	conns     []*nats.Conn
	bytes     atomic.Int64
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{t: t}
	free := make([]string, 6)
	for i := range free {
		listener := natstest.Must(net.Listen("tcp", "127.0.0.1:0"))
		free[i] = listener.Addr().String()
		require.NoError(t, listener.Close())
	}
	c.addresses = free[:3]
	routes := free[3:]
	for i, address := range c.addresses {
		path := filepath.Join(t.TempDir(), "nats.conf")
		config := fmt.Sprintf("listen: %q\nserver_name: n%d\njetstream { store_dir: %q }\ncluster { name: test, listen: "+
			"%q, routes: ['nats://%s'] }",
			address, i, t.TempDir(), routes[i], strings.Join(routes, "', 'nats://"))
		require.NoError(t, os.WriteFile(path, []byte(config), 0o600))
		process := exec.CommandContext(t.Context(), os.Args[0])
		process.Env = []string{serverVariable + "=" + path}
		require.NoError(t, process.Start())
		t.Cleanup(func() { _ = process.Wait() })
		c.servers = append(c.servers, natstest.Must(procfs.NewProc(process.Process.Pid)))
	}
	return c
}

func (c *cluster) connect() *nats.Conn {
	address := c.addresses[len(c.conns)%len(c.addresses)]
	conn := natstest.Must(nats.Connect(address, nats.SetCustomDialer(c), nats.RetryOnFailedConnect(true)))
	c.t.Cleanup(conn.Close)
	c.conns = append(c.conns, conn)
	return conn
}

// Dial implements [nats.CustomDialer].
func (c *cluster) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return countedConn{conn, &c.bytes}, err
}

type countedConn struct {
	net.Conn
	bytes *atomic.Int64
}

func (c countedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

func (c countedConn) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.Conn.Write(p)
}

type usage struct{ messages, kilobytes, cpuSeconds, megabytes float64 }

func (c *cluster) read() usage {
	u := usage{kilobytes: float64(c.bytes.Load()) / 1e3}
	for _, conn := range c.conns {
		stats := conn.Stats()
		u.messages += float64(stats.InMsgs + stats.OutMsgs)
	}
	for _, process := range c.servers {
		u.cpuSeconds += natstest.Must(process.Stat()).CPUTime()
		u.megabytes += float64(natstest.Must(process.ProcSMapsRollup()).Pss) / 1e6
	}
	return u
}

func (c *cluster) log(what string, happen func()) {
	began, before := time.Now(), c.read()
	happen()
	seconds, after := time.Since(began).Seconds(), c.read()
	c.t.Logf("%s: %.1f s, at %.0f messages and %.0f kB a second; the servers take %.2f cores and %.0f MB", what, seconds,
		(after.messages-before.messages)/seconds, (after.kilobytes-before.kilobytes)/seconds,
		(after.cpuSeconds-before.cpuSeconds)/seconds, after.megabytes)
}

func measureTraffic(t *testing.T, cameras, workers int) {
	c := startCluster(t)
	administrator := c.connect()
	var f *Fleet
	require.Eventually(t, func() bool {
		var err error
		f, err = Open(t.Context(), administrator)
		return err == nil
	}, time.Minute, time.Second)
	for i := range cameras {
		require.NoError(t, f.Add(t.Context(), fmt.Sprintf("camera-%04d", i), []byte(usualDefinition), nil))
	}
	f.Close()

	var started atomic.Int64
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	hold := func(ctx context.Context, _ *Assignment) {
		started.Add(1)
		<-ctx.Done()
	}
	awaitStarts := func(n int) {
		require.Eventually(t, func() bool { return started.Load() >= int64(n) }, time.Minute, 20*time.Millisecond)
	}
	c.log("a cold start", func() {
		for i := range workers {
			worker := NewWorker(c.connect(), fmt.Sprintf("worker-%03d", i), 2*cameras/workers, nil)
			running.Go(func() { worker.Run(ctx, hold) })
		}
		awaitStarts(cameras)
	})
	time.Sleep(10 * time.Second)
	settled := int(started.Load())
	c.log("at rest", func() { time.Sleep(20 * time.Second) })
	require.EqualValues(t, settled, started.Load(), "a camera moved for nothing")
	c.log("a worker is lost", func() {
		c.conns[workers].Close()
		awaitStarts(settled + cameras/workers)
	})
	t.Logf("%d starts in all", started.Load())
}
