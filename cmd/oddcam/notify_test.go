package main

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

func download(t *testing.T, url string) (status int, body []byte) {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, body
}

func requireJPEG(t *testing.T, picture []byte) {
	t.Helper()
	_, err := jpeg.Decode(bytes.NewReader(picture))
	require.NoError(t, err)
}

// pushes returns a topic's, but for the hellos.
func pushes(t *testing.T, topic string) []rig.Push {
	return slices.DeleteFunc(rig.Pushes(t, topic), func(p rig.Push) bool { return strings.HasPrefix(p.Title, "Hello") })
}

func awaitPushes(t *testing.T, topic string, n int) []rig.Push {
	t.Helper()
	rig.Await(t, "notifications", func() bool { return len(pushes(t, topic)) >= n })
	return pushes(t, topic)
}

func TestALinkLeadsThroughTheDocsProxyToOneEvent(t *testing.T) {
	live(t)
	topic, page, outside := "http://"+rig.StartNtfy(t).Address+"/shop", rig.FreeAddress(t), rig.FreeAddress(t)
	camera := rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "", "")
	startWith(t, []string{"ODDCAM_TOKEN=a-token"}, "run", camera.URL(), "--camera", "gate", "--armed", "--ntfy", topic,
		"--listen", page, "--public-url", "https://"+outside, "--nats-listen", "127.0.0.1:0")
	site := regexp.MustCompile("(?s)```caddy\n(.*?)```").FindStringSubmatch(readFile(t, "../../docs/page.md"))[1]
	rig.StartCaddy(t, outside, strings.NewReplacer("cams.example.org", "https://"+outside, "127.0.0.1:8080",
		page).Replace(site))
	push := awaitPushes(t, topic, 1)[0]
	require.Equal(t, "gate", push.Title)
	require.Equal(t, 4, push.Priority)

	b := rig.StartBrowser(t)
	b.BecomePhone()
	b.Open(push.Click)
	b.Await(`document.querySelector('img[src="snapshot"]').naturalWidth && !/Always tell me|This is normal/.test(document.body.innerText)`)
	b.Click("button", "Keep")
	b.AwaitText("p", "It is kept")
	b.Click("button", "Mute for an hour")
	b.AwaitText("p", "notifies only of something armed that is much larger")
	b.CheckLayoutAndNames()
	b.Screenshot("link")
	b.Click("button", "End the mute")
	b.AwaitText("button", "Mute for an hour")
	link := strings.Replace(push.Click, "https://"+outside, "http://"+page, 1)
	for _, other := range []string{strings.Replace(link, "/e/", "/e/x", 1), link + "example",
		"http://" + page + "/api/cameras"} {
		status, _ := download(t, other)
		require.GreaterOrEqual(t, status, http.StatusBadRequest, other)
	}

	b.Open("https://" + outside + "/#/events")
	b.Type("input[type=password]", "x"+kb.Enter)
	b.AwaitText(".toast", "That is not the token")
	b.Type("input[type=password]", kb.Backspace+" a-token "+kb.Enter)
	b.AwaitText(".events .seen", "kept")
	require.Zero(t, b.Number(`document.querySelectorAll(".toast").length`))
}

func TestNoNotificationIsLostToAKillOrDelayedByAReceiverThatHangs(t *testing.T) {
	live(t)
	ntfy, mailbox, dir, page := rig.StartNtfy(t), rig.StartMailbox(t), t.TempDir(), rig.FreeAddress(t)
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(hanging.Close)
	topic := "http://" + ntfy.Address + "/hunter2"
	configure := func(source string) string {
		return writeFile(t, filepath.Join(dir, "c.yaml"), fmt.Sprintf(`state: state
notify:
  - {type: webhook, url: %q}
  - {type: ntfy, name: phone, url: %q}
  - {type: email, url: "smtp://%s", from: shop@example.org, to: [nobody@example.org, owner@example.org]}
cameras:
  gate:
    source: %q
    model: %q
    zones: {"<b>Tür</b>": {polygon: [[0, 0], [1, 0], [1, 1], [0, 1]]}}
`, hanging.URL, topic, mailbox.Address, source, sceneModel))
	}
	ntfy.Kill()
	camera := rig.StartRTSP(t, rig.Encode(t, rideClip, "null"), "", "")
	p := startRun(t, "--config", configure(camera.URL()), "--listen", page)
	event := p.awaitMessage(alert.AnomalyStarted).Anomaly
	rig.Await(t, "a hello and an alert", func() bool { return len(mailbox.Mails(t)) > 1 })
	isHello := func(m *mail.Message) bool { return m.Header.Get("Subject") == "Hello from gate" }
	mail := slices.DeleteFunc(mailbox.Mails(t), isHello)[0]
	subject, err := new(mime.WordDecoder).DecodeHeader(mail.Header.Get("Subject"))
	require.NoError(t, err)
	require.Equal(t, "gate, <b>Tür</b>", subject)
	body, _ := io.ReadAll(mail.Body)
	require.Contains(t, string(body), "Content-Type: image/jpeg")

	p.awaitLog("notifier email to nobody@example.org cannot send")
	_, overview := call(t, "GET", "http://"+page+"/api/cameras", "")
	require.Regexp(t, `"name":"email to nobody@example.org"[^}]*no such user.*"failing_since":"20`, overview)

	p.awaitLog("notifier phone cannot send")
	_, readiness := download(t, "http://"+page+"/readyz")
	require.Contains(t, string(readiness), "connection refused")
	require.Positive(t, metric(t, page, `notifications_total{notifier="phone",outcome="failed"}`))
	p.Stop(syscall.SIGKILL)
	require.NotContains(t, p.Stderr.String()+string(readiness), "hunter2")

	ntfy.Start()
	startRun(t, "--config", configure("rtsp://"+rig.FreeAddress(t)))
	push := awaitPushes(t, topic, 1)[0]
	require.Contains(t, push.Actions[0].Body, event.EventID)
	require.Equal(t, "image/jpeg", push.Attachment.Type)
}

func TestNotifyAloneSendsEachAlertOnce(t *testing.T) {
	t.Parallel()
	topic, server := "http://"+rig.StartNtfy(t).Address+"/shop", rig.StartNATS(t)
	config := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"),
		fmt.Sprintf("notify: [{type: ntfy, url: %q}]\ncameras: {gate: {source: %q}}", topic, rideClip))
	require.Contains(t, succeed(t, "check", config, "--send-test").Stdout.String(), "a test was sent")
	require.Equal(t, "image/jpeg", awaitPushes(t, topic, 1)[0].Attachment.Type)

	var notifiers []process
	for range 2 {
		p := start(t, "notify", "--config", config, "--nats", server.URL, "--listen", "")
		p.awaitLog("notifying")
		notifiers = append(notifiers, p)
	}
	succeed(t, "replay", rideClip, "--model", sceneModel, "--camera", "gate", "--nats", server.URL)
	awaitPushes(t, topic, 2)
	for _, p := range notifiers {
		require.Zero(t, p.Stop(syscall.SIGTERM))
	}
	require.Len(t, pushes(t, topic), 2)
}

func TestTheExampleSubscribersSaveEachSnapshotOnce(t *testing.T) {
	t.Parallel()
	rig.Need(t, "nats")
	dir, server := t.TempDir(), rig.StartNATS(t)
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../docs/examples")))
	modules, err := filepath.Abs("../../bin/node_modules")
	require.NoError(t, err)
	if _, err := os.Stat(modules); err != nil {
		t.Skip("needs the example's modules, which make test installs")
	}
	require.NoError(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))

	for _, camera := range []string{"gate", "yard"} {
		replay := succeed(t, "replay", rideClip, "--json", "--model", sceneModel, "--camera", camera, "--nats", server.URL)
		event := replay.awaitMessage(alert.AnomalyStarted).Anomaly
		for _, command := range []*exec.Cmd{
			exec.Command("node", dir+"/subscribe.mjs", server.URL), exec.Command("sh", dir+"/subscribe.sh"),
		} {
			command.Dir, command.Env = t.TempDir(), append(os.Environ(), "NATS_URL="+server.URL)
			p := rig.StartProgram(t, command)
			rig.Await(t, "the event", func() bool { return strings.Contains(p.Stdout.String(), camera) })
			require.NoError(t, syscall.Kill(-p.Pid, syscall.SIGKILL)) // with the shell's child, which would take the next event
			p.Status()
			require.Equal(t, camera+": "+event.Reason.Text+"\n", p.Stdout.String())
			requireJPEG(t, []byte(readFile(t, filepath.Join(command.Dir, event.EventID+".jpg"))))
		}
	}
}
