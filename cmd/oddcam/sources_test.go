package main

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"image/jpeg"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/alert"
)

// stills serves the scene as one JPEG a request. A cyclist enters 3 s after the first.
func stills() http.Handler {
	s, began := scene.New(2, 3*time.Second), sync.OnceValue(time.Now)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+password != "admins3cret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="camera"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.Path != "/snapshot.jpg" {
			w.WriteHeader(http.StatusNotFound)
		} else {
			var picture bytes.Buffer
			_ = jpeg.Encode(&picture, s.Draw(nil, time.Since(began())), &jpeg.Options{Quality: 90})
			http.ServeContent(w, r, r.URL.Path, time.Time{}, bytes.NewReader(picture.Bytes()))
		}
	})
}

// startHLS serves the ride as a live playlist with segments of 8 s, once it has one.
func startHLS(t *testing.T) string {
	dir := t.TempDir()
	packager := exec.CommandContext(t.Context(), "ffmpeg", "-v", "error", "-readrate", "1.1", "-stream_loop",
		"-1", "-i", rideClip,
		"-pix_fmt", "yuv420p", "-preset", "veryfast", "-tune", "zerolatency", "-g", "80", "-hls_time", "8",
		filepath.Join(dir, "live.m3u8"))
	require.NoError(t, packager.Start())
	t.Cleanup(func() { _ = packager.Wait() })
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	rig.Await(t, "a playlist", func() bool { code, _ := call(t, "GET", server.URL+"/live.m3u8", ""); return code == 200 })
	return server.URL + "/live.m3u8"
}

func TestAwkwardCamerasAreWatchedOrSayWhyNot(t *testing.T) {
	live(t)
	hls := startHLS(t)
	ride, web := rig.Encode(t, rideClip, "null"), httptest.NewServer(stills())
	t.Cleanup(web.Close)
	// Its next key frame is 11 s away, which is longer than it may be silent.
	hevc := rig.StartRTSPWith(t, rig.EncodeH265(t, rideClip, 120), rig.RTSPOptions{FirstFrame: 10})
	locked := rig.StartRTSP(t, ride, "admin", "s3cret")
	login := func(url string) string { return strings.Replace(url, "://", "://admin:s3cret@", 1) }
	working := map[string]string{
		"polled": login(web.URL) + "/snapshot.jpg",
		"hevc":   hevc.URL(),
		"udp":    rig.StartRTSPWith(t, ride, rig.RTSPOptions{UDPOnly: true}).URL(),
		"sha256": login(rig.StartRTSPWith(t, ride, rig.RTSPOptions{User: "admin", Password: "s3cret", SHA256: true}).URL()),
		"hls":    hls,
		// MJPEG claims 25 frames a second. Believed, this camera's walkers would sprint.
		"mjpeg": rig.StartMJPEG(t, scene.New(2, 8*time.Second), time.Second/6),
	}
	failing := map[string][2]string{
		"rtsp-401":  {strings.Replace(locked.URL(), "://", "://admin:guess@", 1), "wrong login (401)"},
		"http-401":  {web.URL + "/snapshot.jpg?loginpas=s3cret", "wrong login (401)"},
		"http-404":  {login(web.URL) + "/other?p=ab&s3cret", "no such stream (404)"},
		"no-server": {"rtsp://" + rig.FreeAddress(t) + "/s3cret", "Connection refused"},
		"mute":      {rig.StartMute(t), "no frames are coming"},
		"pipeline":  {"nosuchsrc password=s3cret ! queue", "try it with gst-launch-1.0"},
	}
	sources := maps.Clone(working)
	for id, camera := range failing {
		sources[id] = camera[0]
	}
	page := rig.FreeAddress(t)
	file := camerasFile(t, filepath.Join(t.TempDir(), "c.yaml"), sources)
	const device = "videotestsrc is-live=true pattern=ball ! video/x-raw,format=YUY2,width=640,height=480,framerate=30/1"
	config := strings.Replace(readFile(t, file), "hevc: {", "hevc: {timeout: 6s, ", 1)
	p := startRun(t, "--listen", page, "--config", writeFile(t, file, config+fmt.Sprintf("  pi: {source: %q}", device)))
	p.awaitLog("publishing")

	for id := range working {
		rig.Await(t, "an alert from "+id, func() bool {
			return slices.ContainsFunc(p.messages().of(alert.AnomalyStarted), func(m alert.Message) bool {
				return m.Camera() == id
			})
		})
	}
	for id, camera := range failing {
		rig.Await(t, id+" to say why", func() bool {
			s := cameraStatus(t, page, id)
			return s.State == alert.Offline && strings.Contains(s.Detail, camera[1])
		})
	}
	rig.Await(t, "a second segment", func() bool { return metric(t, page, `frames_total{camera="hls"}`) > 100 })
	for id := range working {
		require.Equal(t, []string{"watching"}, slices.DeleteFunc(p.messages().states(id), func(s string) bool {
			return s == alert.Offline && id == "hevc"
		}), id)
	}
	require.EqualValues(t, 1, hevc.Plays.Load())
	require.EqualValues(t, 1, locked.WrongLogins.Load())
	require.Greater(t, metric(t, page, `frames_total{camera="pi"}`), 20.0)

	decoders := p.children()
	require.Zero(t, p.Stop(syscall.SIGTERM))
	for _, id := range decoders {
		require.NoDirExists(t, fmt.Sprint("/proc/", id))
	}
	requireWholeEvents(t, p.messages())
	for _, m := range p.messages().of(alert.AnomalyStarted) {
		require.False(t, m.Camera() == "mjpeg" && m.Anomaly.FirstFrame < 5*6, "before its cyclist: %s", m)
	}
	require.NotContains(t, p.Stdout.String()+p.Stderr.String(), "s3cret")
}

func TestACertificateThatIsNamedIsEnforced(t *testing.T) {
	t.Parallel()
	web, dir := httptest.NewTLSServer(stills()), t.TempDir()
	t.Cleanup(web.Close)
	writeCertificate(t, dir)
	writeFile(t, filepath.Join(dir, "other.pem"), rig.OtherAuthority(t))
	camera := rig.StartRTSPWith(t, rig.Encode(t, walkClip, "null"), rig.RTSPOptions{
		User: "admin", Password: "s3cret", TLS: &tls.Config{Certificates: web.TLS.Certificates},
	})
	fingerprint := sha256.Sum256(web.Certificate().Raw)
	outcomes := map[string]string{
		"ca: hub-ca.pem": "ok, 360×240\n", fmt.Sprintf("fingerprint: '% X'", fingerprint): "ok, 360×240\n",
		"ca: other.pem": "unknown authority", "fingerprint: " +
			strings.Repeat("ab", 32): fmt.Sprintf("another fingerprint: %x", fingerprint),
	}
	for _, source := range []string{camera.URL(), web.URL + "/snapshot.jpg"} {
		for setting, want := range outcomes {
			text := fmt.Sprintf("cameras: {gate: {source: %q, username: admin, password: s3cret, %s}}", source, setting)
			p := start(t, "check", writeFile(t, filepath.Join(dir, "c.yaml"), text))
			require.Equal(t, strings.HasPrefix(want, "ok"), p.Status() == 0, text)
			require.Contains(t, p.Stdout.String(), want, text)
		}
	}
}
