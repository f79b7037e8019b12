package service

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/cameratest"
	"github.com/oddcam/oddcam/stream/internal/nats/fleet"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// A running service has cameras that show the generated scene.
type running struct {
	*Service
	t    *testing.T
	sink cameratest.Sink
}

func start(t *testing.T, settings Settings, watch func(context.Context, *Service) error) *running {
	t.Parallel()
	r := &running{t: t}
	settings.Listen, settings.NATSListen = "127.0.0.1:0", "127.0.0.1:0"
	r.Service = natstest.Must(Open(t.Context(), settings, func(m alert.Message) { _ = r.sink.Take(m) }, nil))
	r.newReader = func() capture.FrameReader { return cameratest.NewReader() }
	r.encoder = cameratest.Encoder{}
	var watching sync.WaitGroup
	watching.Go(func() {
		if err := watch(t.Context(), r.Service); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		watching.Wait()
		r.Close()
	})
	return r
}

func (r *running) get(path string) (status int, body string) {
	response, err := http.Get(r.Page() + path)
	require.NoError(r.t, err)
	defer response.Body.Close()
	return response.StatusCode, string(natstest.Must(io.ReadAll(response.Body)))
}

func (r *running) awaitState(camera, state string) {
	natstest.Await(r.t, func() bool { return strings.Contains(strings.Join(r.sink.States(camera), "\n"), state) })
}

func live() Camera { return Camera{Source: cameratest.Source, Settings: detect.DefaultSettings()} }

func TestOneCamerasTroubleIsItsOwnAndIsShown(t *testing.T) {
	state, reloads := t.TempDir(), make(chan map[string]Camera)
	require.NoError(t, store.Folder(state).Write(t.Context(), "controls/newer.json", []byte(`{"version": 2}`)))
	r := start(t, Settings{State: state}, func(ctx context.Context, s *Service) error {
		return s.Run(ctx, map[string]Camera{"gate": live(), "newer": live()}, reloads)
	})
	r.awaitState("gate", "learning")
	r.awaitState("newer", "format 2")
	code, body := r.get("/readyz")
	require.Equal(t, http.StatusOK, code)
	require.Contains(
		t, body, `"camera":"newer","summary":"the camera is offline","cause":"controls/newer.json cannot be used`)

	changed, missing := live(), live()
	changed.Settings.Sensitivity, missing.Model = 0.9, "none.model"
	reloads <- map[string]Camera{"gate": changed, "yard": missing}
	reloads <- map[string]Camera{"gate": live(), "newer": live(), "yard": live()}
	r.awaitState("yard", "learning")
	require.Len(t, r.sink.States("gate"), 1, "a reload that is refused changes nothing")

	reloads <- map[string]Camera{"newer": live()}
	natstest.Await(t, func() bool {
		code, body = r.get("/readyz")
		return code == http.StatusServiceUnavailable
	})
	require.Contains(t, body, "no camera is sending frames")
}

func TestAWorkerRunsItsCamerasTheSameWay(t *testing.T) {
	server := natstest.Start(t, "jetstream: true")
	conn := natstest.Dial(t, server.Remote(""))
	cameras := natstest.Must(fleet.Open(t.Context(), conn.Conn))
	require.NoError(t, cameras.Add(t.Context(), "gate", []byte("{}"), nil))
	require.NoError(t, cameras.Add(t.Context(), "seeded", []byte("{}"), []byte("no model")))
	r := start(t, Settings{NATS: subscribe.Remote(server.Remote("")), Worker: &Worker{Name: "a", Capacity: 2}},
		func(ctx context.Context, s *Service) error {
			return s.Work(ctx, func([]byte) (Camera, error) { return live(), nil })
		})
	r.awaitState("gate", "learning")
	r.awaitState("seeded", "offline: not an oddcam model")
	require.Equal(t, "a", r.sink.Of(alert.CameraStatus)[0].Worker)

	natstest.Must(conn.Request("oddcam-control.gate.pause", nil, time.Minute))
	r.awaitState("gate", "paused")
	_, body := r.get("/api/cameras/gate")
	require.Contains(t, body, `"state":"paused"`)
	require.Contains(t, body, `"worker":"a"`)
}

func TestAMissingClipIsRefusedAtTheStart(t *testing.T) {
	s := natstest.Must(Open(t.Context(), Settings{NATSListen: "127.0.0.1:0"}, nil, nil))
	defer s.Close()
	missing := Camera{
		Source: capture.NewSource("/secret/none.mp4").ShownAs("/${DIR}/none.mp4"), Settings: detect.DefaultSettings(),
	}
	require.EqualError(t, s.Run(t.Context(), map[string]Camera{"gate": missing}, nil),
		"/${DIR}/none.mp4: no such file or directory")
}
