package rig

import (
	"image/jpeg"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
)

// StartMJPEG serves a scene over HTTP with one frame in each period, and returns
// its URL. The scene begins with the first request.
func StartMJPEG(t *testing.T, s *scene.Scene, period time.Duration) string {
	began := sync.OnceValue(time.Now)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		parts := multipart.NewWriter(w)
		w.Header().Set("Content-Type", "multipart/x-mixed-replace;boundary="+parts.Boundary())
		tick := time.Tick(period)
		for r.Context().Err() == nil {
			part, err := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {"image/jpeg"}})
			if err != nil || jpeg.Encode(part, s.Draw(nil, time.Since(began())), &jpeg.Options{Quality: 90}) != nil {
				return
			}
			_ = http.NewResponseController(w).Flush()
			<-tick
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL + "/video"
}

// StartMute returns the URL of a camera that takes connections and says nothing.
func StartMute(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return "rtsp://" + listener.Addr().String() + "/stream"
}
