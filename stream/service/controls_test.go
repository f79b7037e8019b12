package service

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/micro"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/notify"
)

// ask makes a request of the gate over NATS, and returns its error code if it has one.
func (s *site) ask(endpoint, body string) (_ camera.Status, code string) {
	reply := natstest.Must(s.broker.Conns()[0].Request("oddcam-control.gate."+endpoint, []byte(body), time.Minute))
	return decoded[camera.Status](s.t, string(reply.Data)), reply.Header.Get(micro.ErrorCodeHeader)
}

func TestControlsOverNATSSurviveAKill(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.rides()
		s.start()
		pass(6 * time.Second)
		event := s.latest(alert.AnomalyStarted).EventID
		s.ask("pause", "")
		pass(time.Second)
		require.NotEmpty(t, s.latest(alert.AnomalyEnded).Evidence.Clip)
		require.Equal(t, []string{"watching", "paused"}, s.sink.States("gate"))
		away, _ := s.ask("away", "")
		back, _ := s.ask("change", `{"away": false}`)
		require.Equal(t, []bool{true, true, false}, []bool{away.Away, away.Armed, back.Armed})
		s.ask("sensitivity", `{"sensitivity": 0.45}`)
		s.ask("change", `{"zones": [{"name": "a.b *", "polygon": [[0, 0], [1, 0], [1, 1], [0, 1]]}]}`)
		want, _ := s.ask("normal", fmt.Sprintf(`{"event_id": %q}`, event))
		require.Len(t, want.Normal, 1)
		for request, want := range map[[2]string]string{
			{"sensitivity", `{"sensitivity": 2}`}: "400", {"sensitivity", `{}`}: "400", {"change", `{"ignroe": []}`}: "400",
			{"change", `{"ignore": [[[0, 0]]]}`}: "400", {"normal", `{"event_id": "none"}`}: "404",
		} {
			_, code := s.ask(request[0], request[1])
			require.Equal(t, want, code, request)
		}

		s.kill()
		s.rides()
		s.start()
		got, _ := s.ask("status", "")
		require.Equal(t, []any{"paused", 0.45, want.Zones, want.Normal},
			[]any{got.State, got.Sensitivity, got.Zones, got.Normal})
		list := natstest.Must(s.broker.Conns()[0].Request("oddcam-control.cameras", nil, time.Minute))
		require.Contains(t, string(list.Data), `{"cameras":[{"camera":"gate"`)
		s.ask("resume", "")
		pass(ridePeriod - time.Second)
		require.Empty(t, s.sink.Of(alert.AnomalyStarted))
		s.ask("normal", fmt.Sprintf(`{"event_id": %q, "undo": true}`, event))
		pass(ridePeriod)
		require.Equal(t, []string{"a.b *"}, s.latest(alert.AnomalyStarted).Zones)
	})
}

// A button is one of an ntfy notification's.
type button struct{ Label, Method, URL, Body string }

func (s *site) buttonsOf(push delivery) []button {
	return decoded[[]button](s.t, push.URL.Query().Get("actions"))
}

func (s *site) press(push delivery, label string) {
	buttons := s.buttonsOf(push)
	b := buttons[slices.IndexFunc(buttons, func(b button) bool { return b.Label == label })]
	r := s.call(b.Method, b.URL, b.Body, "Origin", "https://ntfy.example")
	require.Equal(s.t, http.StatusOK, r.code, r.body)
}

func TestAPressOnALinkTeachesTheDetector(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.settings.Notifiers = []notify.Notifier{{Type: notify.Ntfy, URL: "https://phone.invalid/shop", Token: "t"}}
		s.settings.PublicURL = "http://" + DefaultListen
		s.gate.TimeZone = "Asia/Tokyo"
		s.rides()
		s.start()
		pass(ridePeriod - time.Second)
		push, event := s.deliveries()[0], s.latest(alert.AnomalyEnded)
		link := push.URL.Query().Get("click")

		// A scanner fetches every URL, and a link does nothing else.
		for _, b := range s.buttonsOf(push) {
			s.call("GET", b.URL, "")
		}
		for _, other := range []string{link + "delete", strings.Replace(link, "/e/", "/e/x", 1) + "mute"} {
			r := s.call("POST", other, "")
			require.GreaterOrEqual(t, r.code, http.StatusBadRequest)
			require.Contains(t, r.body, "<h1>That did not work")
		}
		require.Contains(t, s.api("GET", "cameras/gate", ""), `"normal":[],"always":[]`)
		require.Zero(t, s.status().MutedUntil)
		require.Contains(t, s.call("GET", link, "").body, event.Start().Format("15:04:05")+" JST")

		s.expire()
		require.NotContains(t, s.api("GET", "events/"+event.EventID, ""), `"clip"`)
		s.press(push, "This is normal")
		pass(2 * ridePeriod)
		require.Len(t, s.sink.Of(alert.AnomalyStarted), 1)

		s.press(push, "Mute 1 h")
		require.Contains(t, s.call("GET", link, "").body, "notifies only of what is armed, or much larger")
		s.press(push, "Always tell me")
		require.Empty(t, s.status().Normal)
		pass(ridePeriod)
		muted := s.latest(alert.AnomalyEnded)
		require.Contains(t, muted.Reason.Text, "you asked to be told of")
		require.True(t, muted.Muted)
		require.NotEmpty(t, muted.Evidence.Clip)
		require.Len(t, s.deliveries(), 1)

		s.api("PATCH", "cameras/gate", `{"mute_seconds": 0}`)
		pass(ridePeriod)
		require.Len(t, s.deliveries(), 2)
	})
}
