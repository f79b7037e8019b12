package web

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/internal/steer"
	"github.com/oddcam/oddcam/stream/internal/supervisor"
	"github.com/oddcam/oddcam/stream/notify"
)

type none struct{ Notifiers }

func (none) List() []notify.Notifier { return nil }

func TestAFaultIsInReadinessOnThePageAndInTheMetrics(t *testing.T) {
	reporter := fault.NewReporter(nil)
	b := natstest.Must(outbox.OpenDirect(outbox.Options{
		Remote: natstest.Start(t, "jetstream: true").Remote(""), Reporter: reporter,
	}))
	defer b.Close()
	s := natstest.Must(Listen(Options{Address: "127.0.0.1:0", Token: "s3cret"}))
	defer s.Close()
	s.Serve(Backend{Local: steer.NewLocal(new(supervisor.Supervisor), b.History), Broker: b, Reporter: reporter,
		Notifiers: none{}})
	get := func(path, token string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(http.MethodGet, s.URL()+path, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		s.http.Handler.ServeHTTP(response, request)
		return response
	}
	reporter.Track(fault.Kind{Began: "alerts wait", Blocking: true}).Report(errors.New("oddcam.gate.status is denied"))
	reporter.CountDropped("blocks", 3)

	stranger := get("/readyz", "")
	require.Equal(t, http.StatusServiceUnavailable, stranger.Code)
	require.JSONEq(t, `{"ready": false, "error": "alerts wait"}`, stranger.Body.String(), "no camera is named")
	require.Contains(t, get("/readyz", "s3cret").Body.String(), `"error":"alerts wait: oddcam.gate.status is denied"`)
	require.Contains(t, get("/api/cameras", "s3cret").Body.String(), `"summary":"alerts wait"`)
	require.Regexp(t, `(?s)oddcam_dropped_total{what="blocks"} 3.*oddcam_faults 1`,
		get("/metrics", "s3cret").Body.String())
}

func TestTheKernelSaysWhoseRequestItIs(t *testing.T) {
	var s Server
	server := httptest.NewServer(s.requireOwner(http.NotFoundHandler()))
	defer server.Close()
	own, err := http.Get(server.URL)
	require.NoError(t, err)
	defer own.Body.Close()
	require.Equal(t, http.StatusNotFound, own.StatusCode)

	if os.Getuid() != 0 {
		t.Skip("only root can be another user")
	}
	other := exec.Command("/bin/bash", "-c", `exec 3<>/dev/tcp/$0; printf 'GET / HTTP/1.0\r\n\r\n' >&3; cat <&3`,
		strings.Replace(server.Listener.Addr().String(), ":", "/", 1))
	other.Dir, other.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	require.Contains(t, string(natstest.Must(other.Output())), "403 Forbidden")
}
