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

// processFiles returns a file of /proc for each of some processes. An encoder that has just ended has none.
func processFiles(name string, ids []int) (texts []string) {
	for _, id := range ids {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", id, name))
		if len(text) > 0 {
			texts = append(texts, string(text))
		}
	}
	return texts
}

func cpuTime(ids []int) (cpu time.Duration) {
	for _, stat := range processFiles("stat", ids) {
		for _, field := range strings.Fields(stat)[13:17] { // its own times, and its ended children's
			ticks, _ := strconv.Atoi(field)
			cpu += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	return cpu
}

// megabytes returns the share of memory of some processes. It takes seconds on a busy machine.
func megabytes(ids []int) (total float64) {
	for _, memory := range processFiles("smaps_rollup", ids) {
		kilobytes, _ := strconv.Atoi(regexp.MustCompile(`Pss: +(\d+)`).FindStringSubmatch(memory)[1])
		total += float64(kilobytes) / 1000
	}
	return total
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
		{"640:360", "700k", []int{1, 10, 30, 36}}, {"1280:720", "2M", []int{1, 10, 18, 22}},
	} {
		film := rig.EncodeAs(t, realVideo(t, "ped2/Test/Test002.mp4"), "framerate=25:scene=100,scale="+c.size,
			25, "-b:v", c.bitrate)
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
	p := startRun(t, "--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), config), "--nats-listen",
		address, "--listen", page)
	for i := range servers {
		rig.Await(t, "every camera", func() bool {
			return strings.Contains(p.Stdout.String(), fmt.Sprintf(`"camera":"c%d","state":"watching"`, i))
		})
	}
	time.Sleep(3 * time.Second)

	conn, err := nats.Connect(address)
	require.NoError(t, err)
	defer conn.Close()
	dropped := metric(t, page, "dropped_frames_total")
	frames := metric(t, page, "frames_total")
	family := append(p.children(), p.Pid)
	cpu := cpuTime(family)
	began := time.Now()
	blocks, err := conn.SubscribeSync("oddcam.c0.blocks")
	require.NoError(t, err)
	var delays []time.Duration
	for time.Since(began) < 18*time.Second {
		if msg, err := blocks.NextMsg(time.Second / 10); err == nil {
			now := time.Now()
			sent, _ := servers[0].Sent.Load(decode(t, string(msg.Data)).Blocks.Frame)
			delays = append(delays, now.Sub(sent.(time.Time)).Round(time.Millisecond))
		}
	}
	frames = metric(t, page, "frames_total") - frames
	cpu = cpuTime(family) - cpu
	seconds := time.Since(began).Seconds()
	dropped = metric(t, page, "dropped_frames_total") - dropped
	require.NotEmpty(t, delays)
	slices.Sort(delays)
	t.Logf("%.2f cores, %.0f MB, %.1f frames a second each, %.0f dropped, delay: median %s, most %s",
		cpu.Seconds()/seconds,
		megabytes(family), frames/seconds/float64(cameras), dropped, delays[len(delays)/2], delays[len(delays)-1])
	p.Stop(syscall.SIGKILL)
}
