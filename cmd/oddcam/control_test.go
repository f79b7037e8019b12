package main

import (
	"encoding/json"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/stream/alert"
)

// metric returns one of oddcam's own, by what follows their prefix.
func metric(t *testing.T, address, name string) float64 { return scrape(t, address, "oddcam_"+name) }

// scrape returns the sum of the values on the lines that start with a name and its labels.
func scrape(t *testing.T, address, name string) (sum float64) {
	_, text := call(t, "GET", "http://"+address+"/metrics", "")
	lines := regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(name)+`\S* (\S+)$`).FindAllStringSubmatch(text, -1)
	require.NotEmpty(t, lines, name)
	for _, line := range lines {
		value, err := strconv.ParseFloat(line[1], 64)
		require.NoError(t, err)
		sum += value
	}
	return sum
}

func TestWhatOperatorsSee(t *testing.T) {
	live(t)
	server, address := rig.StartNATS(t), rig.FreeAddress(t)
	server.Kill()
	p := startRun(t, rig.StartMJPEG(t, scene.New(2, 4*time.Second), time.Second/10), "--model", sceneModel,
		"--nats", server.URL, "--listen", address, "--log-format", "json")
	p.awaitMessage(alert.AnomalyStarted)
	ready := func() int { status, _ := call(t, "GET", "http://"+address+"/readyz", ""); return status }
	require.Equal(t, 503, ready())
	require.GreaterOrEqual(t, metric(t, address, "unsent_alerts"), 2.0)
	require.EqualValues(t, 1, metric(t, address, `events_total{camera="camera"}`))
	for _, stage := range []string{"decode", "health", "background", "motion", "score", "learn", "publish"} {
		require.Positive(t, metric(t, address, fmt.Sprintf(`stage_seconds_total{camera="camera",stage=%q}`, stage)))
	}
	require.Positive(t, metric(t, address, "lag_seconds"))
	require.Zero(t, metric(t, address, "page_pictures_total"), "nobody has looked")
	server.Start()
	rig.Await(t, "the backlog to go", func() bool { return ready() == 200 && metric(t, address, "unsent_alerts") == 0 })

	frames := metric(t, address, "frames_total")
	// This viewer asks for far more than a socket holds, and reads none of it.
	viewer, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer viewer.Close()
	_, err = viewer.Write([]byte(strings.Repeat("GET /api/cameras/camera/pictures/live "+
		"HTTP/1.1\r\nHost: localhost\r\n\r\n", 900)))
	require.NoError(t, err)
	rig.Await(t, "more frames", func() bool { return metric(t, address, "frames_total") > frames+30 })
	pictures := metric(t, address, "page_pictures_total")
	require.Positive(t, pictures)
	require.LessOrEqual(t, pictures, metric(t, address, "frames_total")-frames+1, "at most once a frame")

	for line := range strings.Lines(p.Stderr.String()) {
		require.True(t, json.Valid([]byte(line)), line)
	}
}

func TestVersionNamesTheKernels(t *testing.T) {
	t.Parallel()
	require.Regexp(t, `(?s)^oddcam +\S+\n.*OpenCV +4\..*kernels +`+regexp.QuoteMeta(simd.Path()),
		succeed(t, "version").Stdout.String())
	require.Contains(t, succeed(t, "version", "--json").Stdout.String(), fmt.Sprintf(`"kernels":%q`, simd.Path()))
}

func TestTheShellCompletesFlags(t *testing.T) {
	t.Parallel()
	require.Contains(t, succeed(t, "completion", "bash").Stdout.String(), "__start_oddcam")
	require.Contains(t, succeed(t, "__complete", "replay", "--vi").Stdout.String(), "--video")
	require.Contains(t, succeed(t, "__complete", "run", "--state", "").Stderr.String(), "FilterDirs")
}
