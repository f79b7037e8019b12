package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

// call makes a request, with headers given as name and value in turn.
func call(t *testing.T, method, url, body string, headers ...string) (status int, reply string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

// A status is a camera's, as a client reads it.
type status struct {
	Worker, State, Detail, Revision string
	Sensitivity                     float64
	Ignore                          []detect.Polygon
	Zones                           []detect.Zone
	Normal, Always                  []struct {
		EventID string `json:"event_id"`
	}
}

func cameraStatus(t *testing.T, address, camera string) (s status) {
	_, reply := call(t, "GET", "http://"+address+"/api/cameras/"+camera, "")
	require.NoError(t, json.Unmarshal([]byte(reply), &s))
	return s
}

func TestTheDemoInABrowser(t *testing.T) {
	live(t)
	b, address := rig.StartBrowser(t), rig.FreeAddress(t)
	p := start(t, "demo", "--json", "--listen", address, "--nats-listen", "127.0.0.1:0", "--state", t.TempDir())
	p.awaitStates("demo", "watching")
	b.Do(chromedp.Navigate("http://" + address))
	b.Await(`document.querySelector(".picture img")?.naturalWidth === 360`)
	b.AwaitText(".event", "the usual speed here")
	b.Screenshot("cameras")

	b.Click(".camera", "demo")
	p.awaitMessage(alert.AnomalyEnded) // so that it touches no zone
	b.Click("button", "Draw mask")
	b.Drag(".shapes.drawing", "", [2]float64{0.62, 0.01}, [2]float64{0.995, 0.22})
	b.AwaitText("aside", "Mask 1")
	mask := cameraStatus(t, address, "demo").Ignore[0]
	require.InDeltaSlice(t, []float64{0.62, 0, 1, 0.22}, append(mask[0][:], mask[2][:]...), 0.005)

	b.Click("button", "Draw zone")
	b.Type(".drawing-bar input", "Footpath")
	b.Drag(".shapes.drawing", "", [2]float64{0.005, 0.62}, [2]float64{0.995, 0.92})
	b.AwaitText(".shapes .name", "Footpath")
	b.Type(`input[name="Sensitivity"]`, kb.ArrowRight)
	rig.Await(t, "the slider's value", func() bool { return cameraStatus(t, address, "demo").Sensitivity == 0.51 })

	for _, view := range []string{"Background", "Foreground", "Where things move", "How fast"} {
		b.Click(".tabs button", view)
		b.Screenshot(view)
	}
	b.AwaitText(".legend", "pixels a second")
	b.Click(".tabs button", "Live")

	b.AwaitText(".event:has(.anomaly)", "Footpath") // the next cyclist, while it rides
	b.Eval(`document.querySelector(".toast")?.remove()`)
	b.Screenshot("alerting") // the README's
	b.Click(".event", "Footpath")
	b.Click("dialog button", "This is normal")
	b.AwaitText("dialog", "Things of about this size, shape and speed will not alert")
	b.Await(`document.querySelector("video")?.currentTime > 1 && [...document.querySelectorAll("dialog img")].filter(i => i.naturalWidth > 0).length === 3`)
	b.Await(`document.querySelector('a[download^="demo-"][href*="/clip"]').checkVisibility()`)
	b.CheckLayoutAndNames()
	b.Screenshot("event")
	b.Click("dialog button", "Next")
	b.Click("dialog button.primary", "This is normal")
	b.Click("dialog button", "Undo")
	b.AwaitText(".toast", "unless the other mark excuses them")
	b.Click("dialog button", "Close")
	b.AwaitText(".marks li", "will not alert")
	b.Screenshot("camera")

	b.Click("nav a", "Events")
	b.Await(`document.querySelector('option[value="Footpath"]')`)
	b.Screenshot("events")
	b.Type(`select[name="zone"]`, "F")
	b.Await(`(rows => rows.length > 0 && rows.every(row => row.textContent.includes("Footpath")))([...document.querySelectorAll(".event")])`)
	b.BecomePhone()
	for _, page := range []string{"", "events", "cameras/demo"} {
		b.Eval(fmt.Sprintf("location.hash = '#/%s'", page))
		b.AwaitText(".event .badge", "normal")
		b.CheckLayoutAndNames()
		b.Screenshot("phone-" + strings.ReplaceAll(page, "/", "-"))
	}
	b.Click(".event", "Footpath")
	b.AwaitText("dialog", "How it usually looks")
	b.CheckLayoutAndNames()
	b.Screenshot("phone-event")
	require.Zero(t, p.Stop(syscall.SIGTERM))
}

func TestThePageIsGuarded(t *testing.T) {
	t.Parallel()
	const token = "s3cret"
	open := start(t, "run", walkClip, "--listen", "0.0.0.0:0")
	require.Equal(t, exitFailed, open.Status())
	require.Contains(t, open.Stderr.String(), "beyond loopback, needs a token")

	address := rig.FreeAddress(t)
	url, bearer := "http://"+address, []string{"Authorization", "Bearer " + token}
	state := t.TempDir()
	writeFile(t, filepath.Join(state, "controls/gate.json"), "{")
	p := startRun(t, "--listen", address, "--state", state, "--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"),
		fmt.Sprintf("token: %s\nallow_hosts: [cams.example]\ncameras: {gate: {source: %q}}", token,
			rig.StartMJPEG(t, scene.New(1), time.Second/10))))
	p.awaitStates("gate", "learning")
	for _, c := range []struct {
		want         int
		method, path string
		headers      []string
	}{
		{200, "GET", "/", nil},
		{200, "GET", "/readyz", nil},
		{401, "GET", "/metrics", nil},
		{401, "GET", "/api/cameras/gate/pictures/live", nil},
		{401, "PATCH", "/api/cameras/gate", []string{"Authorization", "Bearer wrong"}},
		{401, "GET", "/api/events", []string{"Cookie", "oddcam="}},
		{200, "GET", "/metrics", bearer},
		{404, "PATCH", "/api/cameras/other", append(bearer, "Origin", url)},
		{403, "PATCH", "/api/cameras/gate", append(bearer, "Origin", "http://127.0.0.1:1")},
		{403, "GET", "/api/cameras", append(bearer, "Origin", "null")},
		{403, "GET", "/", []string{"Host", "localhost.evil.example"}},
		{403, "GET", "/healthz", []string{"Host", "192.0.2.1"}},
		{200, "GET", "/", []string{"Host", "Cams.example:443"}},
		{404, "GET", "/api/cameras/other", bearer},
		{404, "GET", "/api/events/none/clip", bearer},
		{400, "GET", "/api/events?since=yesterday", bearer},
	} {
		status, reply := call(t, c.method, url+c.path, "{}", c.headers...)
		require.Equal(t, c.want, status, "%v: %s", c, reply)
	}
	_, health := call(t, "GET", url+"/healthz", "")
	require.Equal(t, "{}", health)

	b := rig.StartBrowser(t)
	b.Do(chromedp.Navigate(url))
	b.Type("input[type=password]", token+kb.Enter)
	b.AwaitText(".camera .badge", "%")
	b.Await(`document.querySelector(".picture img").naturalWidth > 0`)
	b.Screenshot("learning")
	b.AwaitText("#faults", "gate: controls set aside")
	require.NotContains(t, p.Stderr.String(), token)
}
