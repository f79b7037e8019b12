package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/schedule"
)

func awaitPush(t *testing.T, topic, text string) (push rig.Push) {
	t.Helper()
	rig.Await(t, text, func() bool {
		return slices.ContainsFunc(rig.Pushes(t, topic), func(p rig.Push) bool {
			push = p
			return strings.Contains(p.Title+": "+p.Message, text)
		})
	})
	return push
}

// pressAll is a phone that can reach only ntfy.
func pressAll(t *testing.T, ntfy string, push rig.Push) {
	require.Empty(t, push.Click)
	for _, button := range push.Actions {
		require.True(t, strings.HasPrefix(button.URL, ntfy+"/"), button.URL)
		status, _ := call(t, button.Method, button.URL, button.Body)
		require.Equal(t, http.StatusOK, status)
	}
}

func TestFromAnEmptyFolderToAPhoneWhoseButtonsWork(t *testing.T) {
	live(t)
	ntfy, page, state := "http://"+rig.StartNtfy(t).Address, rig.FreeAddress(t), t.TempDir()
	camera := rig.StartRTSP(t, rig.Encode(t, visitClip, "select=lt(t\\,5)"), "admin", "s3cret${HOME}")
	p, b := startRun(t, "--state", state, "--listen", page), rig.StartBrowser(t)
	p.awaitLog("there is no camera yet")
	b.BecomePhone()
	b.Open("http://" + page)
	for field, text := range map[string]string{"name": "gate", "url": camera.URL(), "username": "admin",
		"password": "wrong"} {
		b.Type("input[name="+field+"]", text)
	}
	b.Screenshot("empty")
	b.Click("button", "Add the camera")
	b.AwaitText(".camera", "Correct the login")
	b.Click("button", "Change")
	b.Type("li input[name=password]", "s3cret${HOME}")
	b.Click("button", "Save the camera")
	b.Await(`document.querySelector(".picture img").naturalWidth`)

	b.Eval(fmt.Sprintf(`document.querySelector("input[name=url]").value = %q`, ntfy))
	b.Click("button", "Add the notifier")
	b.Await(`[...document.querySelectorAll(".codes img")].filter(code => code.naturalWidth).length === 2`)
	_, ways := call(t, "GET", "http://"+page+"/api/notifiers/phone/topic", "")
	topic := regexp.MustCompile(ntfy + `/\w+`).FindString(ways)
	b.AwaitText(".codes", topic)
	_, picture := download(t, awaitPush(t, topic, "Hello from gate").Attachment.URL)
	requireJPEG(t, picture)
	b.Click("button", "Send a test")
	awaitPush(t, topic, "a test")

	// The hours are some days off, so that they do not arm it now.
	day := (int(time.Now().Weekday()) + 2) % 7
	b.Click("button", "Draw the armed hours")
	rig.Await(t, "a drag during which nothing above has grown", func() bool {
		across := (float64(day) + 0.5) / 7
		b.Click("button", "Never")
		b.Drag(".planner .days", "", [2]float64{across, 18.5 / 24}, [2]float64{across, 21.5 / 24})
		return b.Number(`Number(document.querySelector("textarea").value.endsWith(" 18:00-22:00"))`) == 1
	})
	b.Await(`[...document.querySelectorAll(".planner .day")].filter(day => day.offsetWidth > 30).length === 7`)
	b.CheckLayoutAndNames()
	b.Screenshot("hours")
	b.Click("button", "Save the hours")
	b.AwaitText("figcaption", "Armed hours")
	p.awaitStates("gate", "offline", "learning", "watching")
	camera.Film.Store(rig.Encode(t, visitClip, "select=gt(t\\,6),setpts=PTS-STARTPTS"))
	unusual := awaitPushes(t, topic, 2)[1]
	require.Len(t, unusual.Actions, 3)
	b.Click("button", "Start a walk test")
	armed := awaitPush(t, topic, "Walk test: gate")
	b.Click("button", "End the walk test")
	b.AwaitText(".walk", "In the armed hours, any movement anywhere in the picture alerts")
	b.Screenshot("done")
	pressAll(t, ntfy, unusual)
	awaitPush(t, topic, "Done: gate: Muted until")
	require.Zero(t, p.Stop(syscall.SIGTERM))
	pressAll(t, ntfy, armed)

	again := startRun(t, "--state", state, "--listen", page)
	awaitPush(t, topic, "Done: gate: The event is kept")
	again.awaitStates("gate", "watching")
	b.AwaitText(".camera", "muted")
	b.AwaitText(".codes", topic)
	_, status := call(t, "GET", "http://"+page+"/api/cameras/gate", "")
	require.Contains(t, status, fmt.Sprintf(`"armed_hours":["%s 18:00-22:00"]`, schedule.DayName(day)))
	require.Len(t, cameraStatus(t, page, "gate").Always, 1)
	require.Len(t, slices.DeleteFunc(rig.Pushes(t, topic), func(p rig.Push) bool {
		return !strings.HasPrefix(p.Title, "Hello") && !strings.Contains(p.Message, "will not alert")
	}), 2, "one hello, and one answer to This is normal")
	_, listed := call(t, "GET", "http://"+page+"/api/setup", "")
	require.NotContains(t, listed+status+p.Stderr.String(), "s3cret")
}

func TestThePageIsNoWayIn(t *testing.T) {
	t.Parallel()
	page, state := rig.FreeAddress(t), t.TempDir()
	device := httptest.NewServer(http.HandlerFunc(serveONVIF))
	defer device.Close()
	away := "rtsp://" + rig.FreeAddress(t)
	file := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), fmt.Sprintf("cameras: {yard: {source: %q}}", away))
	writeFile(t, filepath.Join(state, "setup.json"), readFile(t, "testdata/setup-1.json"))
	p := startRun(t, "--config", file, "--state", state, "--listen", page)
	p.awaitLog("publishing")
	for _, c := range []struct{ request, body, want string }{
		{"GET", ``, `"name":"gate","server":"rtsp://127.0.0.1:9","username":"admin","has_password":true`},
		{"PUT cameras/a", `{"url": "/etc/passwd"}`, "must start with rtsp://"},
		{"PUT cameras/a", `{"url": "file:///dev/video0"}`, "must start with rtsp://"},
		{"PUT cameras/a", `{"url": "http://127.0.0.1:9/x ! filesink location=/x ! appsink"}`, "have no space"},
		{"PUT cameras/a", `{"url": "rtsp://127.0.0.1:9/${HOME}"}`, "only a config file"},
		{"PUT cameras/a", `{"url": "rtsp://admin:12/34@127.0.0.1:9"}`, "their own fields"},
		{"PUT cameras/a", `{"url": "rtsp://127.0.0.1:9", "reading": {"ca": "/etc/passwd"}}`, "unknown field"},
		{"PUT cameras/..%2Fa", `{"url": "rtsp://127.0.0.1:9"}`, "must be 1 to 100 letters"},
		{"PUT cameras/gate", `{"url": "rtsp://127.0.0.2:9", "username": "admin"}`, "type the password again"},
		{"PUT cameras/gate", `{"url": "rtsp://127.0.0.1:9/other", "username": "admin"}`, `"has_password":true`},
		{"PUT cameras/yard", `{"url": "rtsp://127.0.0.1:9"}`, "c.yaml, so change it there"},
		{"DELETE cameras/yard", ``, "was not set up on the page"},
		{"PUT cameras/b", fmt.Sprintf(`{"url": %q}`, device.Listener.Addr()), "needs a login"},
		{"PUT notifiers/a", `{"type": "command", "url": "http://127.0.0.1:9"}`, "must be ntfy, email or webhook"},
		{"PUT notifiers/hook", `{"type": "webhook", "url": "http://127.0.0.2:9"}`, "type the password again"},
		{"DELETE notifiers/hook", ``, `"notifiers":[]`},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		_, reply := call(t, method, strings.TrimSuffix("http://"+page+"/api/setup/"+path, "/"), c.body)
		require.Contains(t, reply, c.want, c.body)
		require.NotContains(t, reply, "s3cret")
	}
	status, _ := call(t, "PUT", "http://"+page+"/api/setup/cameras/a", `{"url": "rtsp://127.0.0.1:9"}`, "Origin",
		"http://other.example")
	require.Equal(t, http.StatusForbidden, status)

	shows := func(text string) func() bool {
		return func() bool {
			_, overview := call(t, "GET", "http://"+page+"/api/cameras", "")
			return regexp.MustCompile(text).MatchString(overview)
		}
	}
	writeFile(t, file, "camras: {}")
	require.NoError(t, p.Signal(syscall.SIGHUP))
	rig.Await(t, "the refusal", shows(`keeping the old config.*unknown key`))
	writeFile(t, file, "cameras: {}\nnotify: [{type: webhook, name: new, url: 'http://127.0.0.1:9'}]")
	require.NoError(t, p.Signal(syscall.SIGHUP))
	rig.Await(t, "the reload", shows(`^\{"cameras":\[\{"camera":"gate"[^@]*"faults":\[\],.*"notifiers":\[\{"name":"new"`))
}

func TestNothingIsLostFromOneLineToThePageAndToAFile(t *testing.T) {
	live(t)
	camera, page, ntfy := rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "admin", "s3cret"), rig.FreeAddress(t),
		"http://"+rig.FreeAddress(t)
	source := strings.Replace(camera.URL(), "://", "://admin@", 1)
	environment := []string{"XDG_STATE_HOME=" + t.TempDir(), "CAMERA_PASSWORD=s3cret"}
	topicOf := func(name string) string {
		_, ways := call(t, "GET", "http://"+page+"/api/notifiers/"+url.PathEscape(name)+"/topic", "")
		return regexp.MustCompile(ntfy + `/\w+`).FindString(ways)
	}
	p := startRunWith(t, environment, source, "--ntfy", ntfy, "--model", sceneModel, "--listen", page)
	p.awaitStates("camera", "watching")
	call(t, "PATCH", "http://"+page+"/api/cameras/camera", `{"sensitivity": 0.7}`)
	topic := topicOf("ntfy to 127.0.0.1")
	require.NotEmpty(t, topic)
	file := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"),
		fmt.Sprintf("cameras: {gate: {source: %q}}\nnotify: [{type: ntfy, name: phone, url: %q}]", source, ntfy))
	for _, next := range []struct {
		camera, notifier string
		args             []string
	}{{"camera", "ntfy to 127.0.0.1", nil}, {"gate", "phone", []string{"--config", file}}} {
		require.Zero(t, p.Stop(syscall.SIGTERM))
		p = startRunWith(t, environment, append(next.args, "--listen", page)...)
		p.awaitStates(next.camera, "watching")
		require.InDelta(t, 0.7, cameraStatus(t, page, next.camera).Sensitivity, 0)
		require.Equal(t, topic, topicOf(next.notifier))
	}
}
