package web

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/nats/outbox"
	"github.com/oddcam/oddcam/stream/internal/steer"
	"github.com/oddcam/oddcam/stream/internal/supervisor"
)

func TestAFaultIsInReadinessOnThePageAndInTheMetrics(t *testing.T) {
	reporter := fault.NewReporter(nil)
	b := natstest.Must(outbox.OpenDirect(outbox.Options{
		Remote: natstest.Start(t, "jetstream: true").Remote(""), Reporter: reporter,
	}))
	defer b.Close()
	s := natstest.Must(Listen(Options{Address: "127.0.0.1:0", Token: "s3cret"}))
	defer s.Close()
	s.Serve(Backend{Local: steer.NewLocal(new(supervisor.Supervisor), b.History), Broker: b, Reporter: reporter})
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
