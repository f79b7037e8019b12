package main

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

// startRun serves NATS and the page on ports of the system's choosing.
func startRun(t *testing.T, args ...string) process { return startRunWith(t, nil, args...) }

func startRunWith(t *testing.T, environment []string, args ...string) process {
	return startWith(t, environment, append([]string{"run", "--json", "--nats-listen", "127.0.0.1:0", "--listen",
		"127.0.0.1:0"}, args...)...)
}

func camerasFile(t *testing.T, path string, sources map[string]string) string {
	text := "cameras:\n"
	for id, source := range sources {
		text += fmt.Sprintf("  %s: {source: %q, model: %q}\n", id, source, sceneModel)
	}
	return writeFile(t, path, text)
}

// children returns the process IDs of the decoders and encoders.
func (p process) children() []int {
	var ids []int
	lists, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range lists {
		stat, _ := os.ReadFile(path)
		_, after, _ := strings.Cut(string(stat), ") ")
		if fields := strings.Fields(after); len(fields) > 1 && fields[1] == strconv.Itoa(p.Pid) {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			ids = append(ids, id)
		}
	}
	return ids
}

func TestDemoShowsAnAlertAndEndsItOnStopping(t *testing.T) {
	live(t)
	// The cyclist is still in view after 9 s.
	all := succeed(t, "demo", "--json", "--for", "9s", "--listen", "", "--nats-listen", "127.0.0.1:0").messages()
	require.Len(t, all.of(alert.AnomalyStarted), 1)
	require.Len(t, all.of(alert.AnomalyEnded), 1)
}

func TestARealStreamIsWatchedThroughEachOfItsFaults(t *testing.T) {
	live(t)
	larger, smaller := rig.Encode(t, walkClip, "scale=640:360"), rig.Encode(t, walkClip, "scale=640:200")
	ride := rig.Encode(t, rideClip, "scale=300:200")
	camera, page := rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "", ""), rig.FreeAddress(t)
	p := startRun(t, camera.URL(), "--model", sceneModel, "--listen", page)
	p.awaitStates("camera", "watching")
	camera.Lossy.Store(true)
	p.awaitStates("camera", "watching", "corrupt")
	camera.Lossy.Store(false)
	p.awaitStates("camera", "watching", "corrupt", "watching")

	for _, upset := range []func(){
		func() { camera.Stop(); camera.Start() },
		func() { require.NoError(t, syscall.Kill(p.children()[0], syscall.SIGKILL)) },
		func() { camera.Film.Store(larger) },
		func() { camera.Film.Store(smaller) },
	} {
		plays := camera.Plays.Load()
		upset()
		rig.Await(t, "a new connection", func() bool { return camera.Plays.Load() > plays })
		enough := metric(t, page, "frames_total") + 20
		rig.Await(t, "frames to flow", func() bool { return metric(t, page, "frames_total") > enough })
	}
	require.Equal(t, 2, strings.Count(p.Stderr.String(), "the resolution changed"))
	require.Empty(t, p.messages().of(alert.AnomalyStarted))
	require.NotContains(t, p.messages().states("camera"), alert.Offline)

	camera.Stalled.Store(true)
	rig.Await(t, "the stall", func() bool { return slices.Contains(p.messages().states("camera"), alert.Offline) })
	camera.Film.Store(ride)
	camera.Stalled.Store(false)
	p.awaitMessage(alert.AnomalyStarted)
	require.Equal(t, "watching", cameraStatus(t, page, "camera").State)
}

func TestAPasswordWorksAndNeverShows(t *testing.T) {
	t.Parallel()
	const password = "s3cret@/#?%+"
	camera, dir := rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "admin", password), t.TempDir()
	file := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), fmt.Sprintf(`cameras:
  apart:  {source: %q, username: admin, password: %q}
  inline: {source: "rtsp://admin:%[2]s@%[3]s/stream"}
  wrong:  {source: "rtsp://admin:s3cret@%[3]s/stream?password=s3cret"}
`, camera.URL(), password, camera.Address))

	checked := start(t, "check", "--config", file)
	require.Equal(t, exitFailed, checked.Status())
	require.Regexp(t, "^apart: ok, 360×240\ninline: ok, 360×240\nwrong: .*401", checked.Stdout.String())

	p := startRun(t, "--config", file, "--state", dir)
	p.awaitStates("apart", "learning")
	p.awaitStates("wrong", "offline")
	seen := checked.Stdout.String() + checked.Stderr.String()
	for _, id := range p.children() {
		commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id))
		seen += string(commandLine)
	}
	require.Zero(t, p.Stop(syscall.SIGTERM))
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			seen += readFile(t, path)
		}
		return err
	}))
	require.True(t, strings.Contains(seen, "oddcam-decoder") && strings.Contains(seen, "oddcam model"))
	require.False(t, strings.Contains(seen+p.Stdout.String()+p.Stderr.String(), "s3cret"))
}

func TestReloadRestartsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	film, address := rig.Encode(t, walkClip, "null"), rig.FreeAddress(t)
	kept, other := rig.StartRTSP(t, film, "", ""), rig.StartRTSP(t, film, "", "")
	file := camerasFile(t, filepath.Join(t.TempDir(), "c.yaml"), map[string]string{
		"kept": kept.URL(), "changed": other.URL(), "removed": other.URL(),
	})
	p := startRun(t, "--config", file, "--listen", address)
	// A SIGHUP is harmless from before the libraries are set up, long before the file is read.
	rig.Await(t, "SIGHUP to be held", func() bool {
		return regexp.MustCompile(`(?m)^Sig(Ign|Cgt):\s+\w+[13579bdf]$`).MatchString(readFile(t,
			fmt.Sprintf("/proc/%d/status", p.Pid)))
	})
	require.NoError(t, p.Signal(syscall.SIGHUP))
	for _, id := range []string{"kept", "changed", "removed"} {
		p.awaitStates(id, "watching")
	}

	writeFile(t, file, "cameras:\n  kept:\n    sorce: x\n")
	require.NoError(t, p.Signal(syscall.SIGHUP))
	p.awaitLog(`line 3: unknown key \"sorce\"`)

	camerasFile(t, file, map[string]string{"kept": kept.URL(), "changed": other.URL() + "2", "added": other.URL()})
	require.NoError(t, p.Signal(syscall.SIGHUP))
	p.awaitStates("changed", "watching", "watching")
	p.awaitStates("added", "watching")
	require.EqualValues(t, 1, kept.Plays.Load())

	response, err := http.Get("http://" + address + "/healthz")
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.JSONEq(t, `{"cameras": {"kept": "watching", "changed": "watching", "added": "watching"}}`, string(body))
}

func TestSoakOfReconnects(t *testing.T) {
	if !soaking {
		t.Skip("takes minutes: run make soak")
	}
	camera := rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "", "")
	page := rig.FreeAddress(t)
	p := startRun(t, camera.URL(), "--model", sceneModel, "--listen", page)
	count := func(what string) int {
		entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/%s", p.Pid, what))
		require.NoError(t, err)
		return len(entries)
	}
	// After some reconnects it returns file descriptors, threads, resident pages and goroutines.
	reconnect := func(times int) (usage [4]int) {
		for range times {
			plays := camera.Plays.Load()
			camera.Stop()
			camera.Start()
			rig.Await(t, "a new connection", func() bool { return camera.Plays.Load() > plays })
			time.Sleep(time.Second)
		}
		_, err := fmt.Sscan(readFile(t, fmt.Sprintf("/proc/%d/statm", p.Pid)), new(int), &usage[2])
		require.NoError(t, err)
		usage[0] = count("fd")
		usage[1] = count("task")
		usage[3] = int(scrape(t, page, "go_goroutines"))
		t.Logf("%d file descriptors, %d threads, %d MiB resident, %d goroutines", usage[0], usage[1],
			usage[2]*os.Getpagesize()>>20, usage[3])
		return usage
	}
	before, after := reconnect(20), reconnect(80)
	require.InDelta(t, before[0], after[0], 3)
	require.InDelta(t, before[1], after[1], 4)
	require.InEpsilon(t, before[2], after[2], 0.15)
	require.InDelta(t, before[3], after[3], 5)
	require.Len(t, p.children(), 1)
}
