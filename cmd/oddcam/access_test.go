package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/alert"
)

var withPageToken = []string{"ODDCAM_TOKEN=s3cret"}

func TestANameBeyondLoopbackNeedsAToken(t *testing.T) {
	realTime(t)
	config := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"),
		fmt.Sprintf("allow_hosts: [cams.example]\ncameras: {gate: {source: %q}}", rideClip))
	for _, p := range []process{
		startRun(t, rideClip, "--public-url", "https://cams.example"), startRun(t, "--config", config),
		start(t, "check", config),
		startRunWith(t, []string{"ODDCAM_TOKEN="}, rideClip),
	} {
		require.NotZero(t, p.Status())
		require.Contains(t, p.Stderr.String(), "$ODDCAM_TOKEN")
	}
	require.Zero(t, startWith(t, withPageToken, "check", config).Status())
}

func TestWithNoTokenALinkCannotBeForgedNorAProxyServed(t *testing.T) {
	realTime(t)
	links := make(chan string, 100)
	phone := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		links <- r.Header.Get("Oddcam-Link")
	}))
	t.Cleanup(phone.Close)
	page := rig.FreeAddress(t)
	args := []string{
		rig.StartMJPEG(t, scene.New(1), time.Second/10), "--armed", "--webhook", phone.URL, "--listen", page,
		"--state", t.TempDir(),
	}
	p := startRun(t, args...)
	rig.Await(t, "a link", func() bool { return len(links) > 0 })
	link := <-links
	require.Zero(t, p.Stop(syscall.SIGTERM))
	startRun(t, args...).awaitLog("publishing")
	status, _ := download(t, link)
	require.Equal(t, http.StatusOK, status, "a link outlasts a restart")

	parts := regexp.MustCompile(`/e/(.+)/(\d+)\.(.+)/`).FindStringSubmatch(link)
	unkeyed := hmac.New(sha256.New, nil)
	fmt.Fprintf(unkeyed, "oddcam link %s %s", parts[2], parts[1])
	status, _ = download(t, strings.Replace(link, parts[3],
		base64.RawURLEncoding.EncodeToString(unkeyed.Sum(nil)[:18]), 1))
	require.Equal(t, http.StatusForbidden, status)

	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: page})
		r.SetXForwarded()
	}})
	defer proxy.Close()
	status, _ = download(t, proxy.URL+"/api/cameras")
	require.Equal(t, http.StatusForbidden, status)
}

func TestThePagesTokenGuardsControlsAndPicturesOverNATS(t *testing.T) {
	realTime(t)
	address := rig.FreeAddress(t)
	p := startRunWith(t, withPageToken, rig.StartMJPEG(t, scene.New(2, 4*time.Second), time.Second/10), "--model",
		sceneModel, "--nats-listen", address)
	p.awaitLog("publishing")
	listener := start(t, "watch", "--json", "--nats", address)
	event := listener.awaitMessage(alert.AnomalyUpdated).Anomaly

	var refusals atomic.Int64
	stranger, err := nats.Connect(address, nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {
		refusals.Add(1)
	}))
	require.NoError(t, err)
	defer stranger.Close()
	forbidden := []string{
		"oddcam-control.camera.picture", "oddcam-control.camera.pause", "$JS.API.DIRECT.GET.OBJ_ODDCAM_EVIDENCE",
		"oddcam.camera.status",
	}
	for _, subject := range forbidden {
		require.NoError(t, stranger.PublishRequest(subject, "oddcam.reply", nil))
	}
	_, err = stranger.SubscribeSync("_INBOX.>")
	require.NoError(t, err)
	rig.Await(t, "each to be refused", func() bool { return refusals.Load() == int64(len(forbidden)+1) })

	owner, err := nats.Connect(address, nats.Token("s3cret"))
	require.NoError(t, err)
	defer owner.Close()
	picture, err := owner.Request("oddcam-control.camera.picture", nil, rig.Patience)
	require.NoError(t, err)
	requireJPEG(t, picture.Data)
	saved := t.TempDir()
	startWith(t, withPageToken, "watch", "--json", "--nats", address, "--resume", "me", "--save",
		saved).awaitMessage(alert.AnomalyStarted)
	require.NotEmpty(t, glob(t, saved, "*"+event.EventID+".jpg"))
	require.NotContains(t, p.messages().states("camera"), "paused")
}

func TestSigningOutEndsThatSessionForGood(t *testing.T) {
	realTime(t)
	page := rig.FreeAddress(t)
	args := []string{"rtsp://" + rig.FreeAddress(t), "--listen", page, "--state", t.TempDir()}
	send := func(method, path string, cookies []*http.Cookie) (status int, set []*http.Cookie) {
		request, err := http.NewRequest(method, "http://"+page+path, strings.NewReader(`{"token": "s3cret"}`))
		require.NoError(t, err)
		request.Close = true
		for _, cookie := range cookies {
			request.AddCookie(cookie)
		}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode, response.Cookies()
	}
	p := startRunWith(t, withPageToken, args...)
	p.awaitLog("publishing")
	_, left := send("POST", "/api/session", nil)
	_, stayed := send("POST", "/api/session", nil)
	send("DELETE", "/api/session", left)
	requireOnlyOneIsIn := func() {
		status, _ := send("GET", "/api/cameras", left)
		require.Equal(t, http.StatusUnauthorized, status)
		status, _ = send("GET", "/api/cameras", stayed)
		require.Equal(t, http.StatusOK, status)
	}
	requireOnlyOneIsIn()
	p.Stop(syscall.SIGKILL)
	startRunWith(t, withPageToken, args...).awaitLog("publishing")
	requireOnlyOneIsIn()
}
