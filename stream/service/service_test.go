package service_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/service"
)

func TestNeitherAServiceNorItsSubscriberNeedsALog(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	s, err := service.Open(ctx, service.Settings{NATSListen: "127.0.0.1:0"}, nil, nil)
	require.NoError(t, err)
	defer s.Close()
	missing := service.Camera{Source: capture.NewSource(filepath.Join(t.TempDir(), "none.mp4")), Settings: detect.DefaultSettings()}
	require.ErrorContains(t, s.Run(ctx, map[string]service.Camera{"gate": missing}, nil), "none.mp4")

	client, err := bus.Connect(bus.Remote{URL: s.URL()}, nil)
	require.NoError(t, err)
	defer client.Close()
	subscription, err := client.Subscribe()
	require.NoError(t, err)
	stranger, err := nats.Connect(s.URL())
	require.NoError(t, err)
	defer stranger.Close()
	status := alert.Message{ID: "1", Type: alert.CameraStatus, Status: &alert.Status{Camera: "gate", State: alert.Offline}}
	text, err := status.MarshalJSON()
	require.NoError(t, err)
	for _, body := range [][]byte{[]byte("this draws a warning"), text} {
		require.NoError(t, stranger.Publish(status.Subject(), body))
	}
	require.ErrorIs(t, subscription.Each(ctx, func(m alert.Message) error {
		require.Equal(t, status.Status, m.Status)
		stop()
		return nil
	}), context.Canceled)
}
