package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

// usage returns the CPU time of some processes, and their share of memory in MB.
func usage(ids ...int) (cpu time.Duration, megabytes float64) {
	for _, id := range ids {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
		memory, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", id))
		fields, share := strings.Fields(string(stat)), regexp.MustCompile(`Pss: +(\d+)`).FindSubmatch(memory)
		if len(fields) < 17 || share == nil {
			continue // an encoder that has just ended
		}
		for _, field := range fields[13:17] { // its own times, and its ended children's
			ticks, _ := strconv.Atoi(field)
			cpu += time.Duration(ticks) * 10 * time.Millisecond
		}
		kilobytes, _ := strconv.Atoi(string(share[1]))
		megabytes += float64(kilobytes) / 1000
	}
	return cpu, megabytes
}

// TestCapacity is a measurement: it logs what live cameras cost, and asserts only
// that alerts came. Each camera plays Ped2's Test002, which has a cyclist every 18 s.
func TestCapacity(t *testing.T) {
	if os.Getenv("ODDCAM_CAPACITY") == "" {
		t.Skip("takes minutes, on an idle machine: run make capacity")
	}
	model := filepath.Join(t.TempDir(), "model")
	succeed(t, "train", realVideo(t, "ped2/Train"), "--out", model)
	for _, c := range []struct {
		size, bitrate string
		cameras       []int
	}{
		{"640:360", "700k", []int{1, 10, 36, 48}}, {"1280:720", "2M", []int{1, 10, 18, 22}},
	} {
		film := rig.EncodeAs(t, realVideo(t, "ped2/Test/Test002.mp4"), "framerate=25:scene=100,scale="+c.size, 25, "-b:v", c.bitrate)
		for _, cameras := range c.cameras {
			t.Run(fmt.Sprintf("%s×%d", c.size, cameras), func(t *testing.T) { measureCapacity(t, film, model, cameras) })
		}
	}
}

func measureCapacity(t *testing.T, film *rig.Film, model string, cameras int) {
	config, servers := "cameras:\n", make([]*rig.RTSP, cameras)
	for i := range servers {
		servers[i] = rig.StartRTSP(t, film, "", "")
		config += fmt.Sprintf("  c%d: {source: %q, model: %q}\n", i, servers[i].URL(), model)
	}
	address, page := rig.FreeAddress(t), rig.FreeAddress(t)
	p := startRun(t, "--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), config), "--nats-listen", address, "--listen", page)
	for i := range servers {
		rig.Await(t, "every camera", func() bool {
			return strings.Contains(p.Stdout.String(), fmt.Sprintf(`"camera":"c%d","state":"watching"`, i))
		})
	}
	total := func(name string) (sum float64) {
		for i := range servers {
			sum += metric(t, page, fmt.Sprintf(`%s{camera="c%d"}`, name, i))
		}
		return sum
	}
	time.Sleep(3 * time.Second)

	conn, err := nats.Connect(address)
	require.NoError(t, err)
	defer conn.Close()
	blocks, err := conn.SubscribeSync("oddcam.c0.blocks")
	require.NoError(t, err)
	frames, dropped := total("frames_total"), total("dropped_frames_total")
	cpu, _ := usage(append(p.children(), p.Pid)...)
	began := time.Now()
	var delays []time.Duration
	for time.Since(began) < 18*time.Second {
		if msg, err := blocks.NextMsg(time.Second / 10); err == nil {
			now := time.Now()
			sent, _ := servers[0].Sent.Load(decode(t, string(msg.Data)).Blocks.Frame)
			delays = append(delays, now.Sub(sent.(time.Time)).Round(time.Millisecond))
		}
	}
	spent, megabytes := usage(append(p.children(), p.Pid)...)
	seconds := time.Since(began).Seconds()
	frames, dropped = total("frames_total")-frames, total("dropped_frames_total")-dropped
	require.NotEmpty(t, delays)
	slices.Sort(delays)
	t.Logf("%.2f cores, %.0f MB, %.1f frames a second each, %.0f dropped, delay: median %s, most %s", (spent-cpu).Seconds()/seconds,
		megabytes, frames/seconds/float64(cameras), dropped, delays[len(delays)/2], delays[len(delays)-1])
	p.Stop(syscall.SIGKILL)
}
