package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

// onBothScreens runs a test in a browser of a desktop's size, and in one of a phone's.
func onBothScreens(t *testing.T, test func(*testing.T, *rig.Browser)) {
	t.Parallel()
	for _, screen := range []string{"desktop", "phone"} {
		t.Run(screen, func(t *testing.T) {
			t.Parallel()
			b := rig.StartBrowser(t)
			if screen == "phone" {
				b.BecomePhone()
			}
			test(t, b)
		})
	}
}

func tile(camera string) string { return fmt.Sprintf(`.camera[href$="/%s"]`, camera) }

func TestThePageTellsTheTruth(t *testing.T) {
	onBothScreens(t, func(t *testing.T, b *rig.Browser) {
		dir, address, film := t.TempDir(), rig.FreeAddress(t), rig.Encode(t, walkClip, "trim=end=5")
		gate := rig.StartRTSP(t, film, "", "")
		rig.FFmpeg(t, "-i", walkClip, "-t", "1", dir+"/short.avi")
		rig.FFmpeg(t, "-i", walkClip, "-t", "1", "-vf", "transpose", dir+"/portrait.avi")
		config := writeFile(t, dir+"/c.yaml", fmt.Sprintf(`
notify: [{type: webhook, url: "http://%s", trouble: true}]
cameras:
  gate: {source: %q, model: %q}
  ended: {source: short.avi}
  other: {source: portrait.avi, model: %[3]q}
  login: {source: %q, username: admin, password: wrong}`, rig.FreeAddress(t), gate.URL(), sceneModel, rig.StartRTSP(t, film, "admin", "right").URL()))
		args := []string{"--config", config, "--state", dir + "/state", "--listen", address}
		p := startRun(t, args...)
		p.awaitStates("gate", "watching")
		b.Open("http://" + address)
		b.AwaitText(tile("gate"), "watching")
		b.AwaitText(tile("ended"), "The recording has ended. Start oddcam again")
		b.AwaitText(tile("other"), "Give this camera a model of its own view")
		b.AwaitText(tile("login"), "the password. Correct the login")
		b.AwaitText(".notifiers", "webhook")
		b.CheckLayoutAndNames()
		b.Screenshot("truth")

		status, _ := call(t, "PATCH", "http://"+address+"/api/cameras/gate", `{"ignore": [[[0,0],[1,0],[1,1],[0,1]]]}`)
		require.Equal(t, http.StatusOK, status, "a released client sends no revision")
		b.AwaitText(tile("gate"), "All of the picture is masked. Remove a mask")
		call(t, "PATCH", "http://"+address+"/api/cameras/gate", `{"reset": true}`)
		b.AwaitText(tile("gate"), "watching")

		b.Click(tile("gate"), "gate")
		b.AwaitText("aside", "This would have raised about") // once there is a second of record, for the restart to keep
		b.Click("button", "Pause")
		b.AwaitText(".title .badge", "paused")
		gate.Stalled.Store(true)
		b.AwaitText(".trace", "o frames are coming")
		gate.Stop()
		b.AwaitText(".trace", "refused")
		b.AwaitText(".title .tags", "pausedoffline")
		status, reply := call(t, "GET", "http://"+address+"/readyz", "")
		require.Equal(t, http.StatusServiceUnavailable, status)
		require.Contains(t, reply, "paused and offline")

		b.Click("nav a", "Cameras")
		b.AwaitText(tile("login"), "offline")
		require.Zero(t, p.Stop(syscall.SIGTERM)&^exitFailed)
		b.AwaitText("#lost", "No connection since")
		b.Await(`[...document.querySelectorAll(".camera .tags")].filter(tags => tags.textContent.startsWith("stale since")).length === 4`)

		startRun(t, args...)
		b.AwaitText(tile("gate"), "paused")
		b.Click(tile("gate"), "gate")
		b.Click(".tabs button", "Background")
		b.AwaitText(".legend", "The scene with nothing moving in it")
		b.Await(`document.querySelector('img[alt^="Background"][src]')?.naturalWidth === 360`)
		b.Click(".tabs button", "How fast")
		b.Do(chromedp.Reload())
		b.AwaitText(".legend", "pixels a second")
		b.AwaitText(".learned", "seconds of history")
		b.Await(`document.querySelector(".hours").children.length === 24`)
		b.AwaitText("aside", "This would have raised about")
	})
}

func TestSigningInThroughATLSProxyUntilTheCookieExpires(t *testing.T) {
	t.Parallel()
	const token = "s3cret"
	var briefly atomic.Bool
	proxied := func() string {
		address := rig.FreeAddress(t)
		config := fmt.Sprintf("token: %s\ncameras: {gate: {source: %q, model: %q}}", token, rig.StartMute(t), sceneModel)
		startRun(t, "--listen", address, "--config",
			writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), config)).awaitLog("starting")
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
		proxy.ModifyResponse = func(r *http.Response) error {
			if cookie := r.Header.Get("Set-Cookie"); strings.Contains(cookie, "Secure") && briefly.Load() {
				r.Header.Set("Set-Cookie", cookie+"; Max-Age=10")
			}
			return nil
		}
		server := httptest.NewTLSServer(proxy)
		t.Cleanup(server.Close)
		return server.URL
	}
	first, second, b := proxied(), proxied(), rig.StartBrowser(t)
	signIn := func() {
		b.Type("input[type=password]", token+kb.Enter)
		b.AwaitText("h1", "gate")
	}
	b.Open(first + "/#/cameras/gate?view=background")
	briefly.Store(true)
	signIn()
	b.AwaitText("h1", "Sign in")
	briefly.Store(false)
	signIn()
	b.AwaitText(`.tabs [aria-pressed="true"]`, "Background")

	b.Open(second + "/#/cameras/gate")
	signIn()
	b.Click("header button", "Sign out")
	b.Do(chromedp.Reload())
	b.AwaitText("h1", "Sign in")
	b.Open(first + "/#/cameras/gate")
	b.AwaitText("h1", "gate")
}
