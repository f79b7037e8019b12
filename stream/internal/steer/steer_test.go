package steer

import (
	"context"
	"net/http"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/cameratest"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/internal/supervisor"
)

func TestACameraIsSteeredAlikeHereAndOverNATS(t *testing.T) {
	conn, reporter := natstest.Dial(t, natstest.Start(t, "jetstream: true").Remote("")), fault.NewReporter(nil)
	var cameras supervisor.Supervisor
	defer cameras.Close()
	local := NewLocal(&cameras, history.New(conn.JS, history.Options{}))
	server := natstest.Must(Serve([]*nats.Conn{conn.Conn}, local, reporter))
	defer server.Close()
	cameras.Attach = server.AddCamera
	cameras.Start(t.Context(), supervisor.Job{Options: camera.Options{
		ID: "gate", Store: store.Folder(t.TempDir()), Sink: new(cameratest.Sink).Take,
		Worker: "a", Reporter: reporter, NewReader: func() capture.FrameReader { return cameratest.NewReader() },
		Load: func(context.Context) (camera.Setup, error) {
			return camera.Setup{Source: cameratest.Source, Setup: analyse.Setup{Settings: detect.DefaultSettings()}}, nil
		},
	}})
	natstest.Await(t, func() bool { return local.List(t.Context())[0].Flowing })

	remote := NewRemote(conn.Conn, func() map[string]string { return map[string]string{"gate": "a", "yard": ""} })
	for i, c := range []Cameras{local, remote} {
		sensitivity := 0.25 * float64(i+1)
		require.Equal(t, sensitivity, natstest.Must(c.Change(t.Context(), "gate",
			controls.Change{Values: controls.Values{Sensitivity: &sensitivity}})).Sensitivity)
		require.Equal(t, sensitivity, c.List(t.Context())[0].Sensitivity)
		require.Equal(t, "image/jpeg", http.DetectContentType(natstest.Must(c.Picture(t.Context(), "gate", "background"))))

		_, err := c.Change(t.Context(), "gate", controls.Change{Values: controls.Values{Sensitivity: new(4.0)}})
		require.Equal(t, http.StatusBadRequest, Code(err))
		_, err = c.Judge(t.Context(), "gate", controls.Normal, Judgement{EventID: "no such event"})
		require.Equal(t, http.StatusNotFound, Code(err))
		_, err = c.Status(t.Context(), "gate.*")
		require.Equal(t, http.StatusNotFound, Code(err))
	}
	require.Contains(t, remote.List(t.Context())[1].Detail, "waiting for a worker")
}
