package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/fleet"
	"github.com/oddcam/oddcam/stream/service"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// TestCoordinationTraffic is a measurement. The workers and the three servers are
// real, and the cameras do nothing but be held.
func TestCoordinationTraffic(t *testing.T) {
	if os.Getenv("ODDCAM_TRAFFIC") == "" {
		t.Skip("takes minutes, on an idle machine: run make traffic")
	}
	for _, size := range [][2]int{{1000, 10}, {1000, 40}, {1000, 100}, {3000, 100}} {
		t.Run(fmt.Sprintf("%d cameras on %d workers", size[0], size[1]), func(t *testing.T) { measureTraffic(t, size[0], size[1]) })
	}
}

// A meter counts what passes between workers and servers.
type meter struct {
	t       *testing.T
	servers []int
	links   []*rig.Link
	conns   []*nats.Conn
}

func (m *meter) read() (messages, kilobytes float64) {
	for _, conn := range m.conns {
		stats := conn.Stats()
		messages += float64(stats.InMsgs + stats.OutMsgs)
	}
	for _, link := range m.links {
		kilobytes += float64(link.Bytes.Load()) / 1000
	}
	return messages, kilobytes
}

func (m *meter) log(what string, happen func()) {
	began := time.Now()
	messages, kilobytes := m.read()
	cpu := cpuTime(m.servers)
	happen()
	seconds := time.Since(began).Seconds()
	laterMessages, laterKilobytes := m.read()
	laterCPU := cpuTime(m.servers)
	m.t.Logf("%s: %.1f s, at %.0f messages and %.0f kB a second; the servers take %.2f cores and %.0f MB", what, seconds,
		(laterMessages-messages)/seconds, (laterKilobytes-kilobytes)/seconds, (laterCPU-cpu).Seconds()/seconds, megabytes(m.servers))
}

func measureTraffic(t *testing.T, cameras, workers int) {
	servers, urls := rig.StartCluster(t)
	m := &meter{t: t}
	for _, server := range servers {
		m.servers, m.links = append(m.servers, server.Pid()), append(m.links, rig.StartLink(t, strings.TrimPrefix(server.URL, "nats://")))
	}
	source := config.Address{Source: "rtsp://admin:${CAMERA_PASSWORD}@camera-0000.example.org/stream"}
	definition, err := config.Define(source, ".", service.Camera{Settings: detect.DefaultSettings()})
	require.NoError(t, err)
	text, err := json.Marshal(definition)
	require.NoError(t, err)
	require.NoError(t, withFleet(t.Context(), bus.Remote{URL: urls}, func(f *fleet.Fleet) (err error) {
		for i := 0; i < cameras && err == nil; i++ {
			err = f.Add(t.Context(), fmt.Sprintf("camera-%04d", i), text, nil)
		}
		return err
	}))

	var started atomic.Int64
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	awaitStarts := func(n int) { rig.Await(t, "cameras to start", func() bool { return started.Load() >= int64(n) }) }
	m.log("a cold start", func() {
		for i := range workers {
			client, err := subscribe.Connect(subscribe.Remote{URL: m.links[i%3].Address}, nil)
			require.NoError(t, err)
			m.conns = append(m.conns, client.Conn())
			worker, err := fleet.NewWorker(m.conns[i], fleet.Options{Name: fmt.Sprintf("worker-%03d", i), Capacity: 2 * cameras / workers}, nil)
			require.NoError(t, err)
			running.Go(func() {
				defer client.Close()
				worker.Run(ctx, func(ctx context.Context, _ *fleet.Assignment) {
					started.Add(1)
					<-ctx.Done()
				})
			})
		}
		awaitStarts(cameras)
	})
	time.Sleep(10 * time.Second)
	settled := int(started.Load())
	m.log("at rest", func() { time.Sleep(20 * time.Second) })
	require.EqualValues(t, settled, started.Load(), "a camera moved for nothing")
	m.log("a worker is lost", func() {
		m.conns[0].Close()
		awaitStarts(settled + cameras/workers)
	})
	t.Logf("%d starts in all", started.Load())
}
