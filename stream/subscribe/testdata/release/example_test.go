package subscribe_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"log"
	"log/slog"
	"net/http"
	"time"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/service"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// A subscriber waits for an alert, and fetches its snapshot.
func Example() {
	ctx := context.Background()
	url, raise, stop := standIn(ctx) // for `oddcam run`, whose URL is nats://127.0.0.1:4222
	defer stop()

	client, err := subscribe.Connect(subscribe.Remote{URL: url}, slog.Default())
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()
	subscription, err := client.Subscribe()
	if err != nil {
		log.Panic(err)
	}
	raise()

	enough := errors.New("one is enough")
	err = subscription.Each(ctx, func(m alert.Message) error {
		if m.Anomaly == nil || m.Anomaly.Evidence.Snapshot == "" {
			return nil
		}
		snapshot, err := client.Fetch(ctx, m.Anomaly.Evidence.Bucket, m.Anomaly.Evidence.Snapshot)
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s, with an %s\n", m.Camera(), m.Anomaly.Reason.Text, http.DetectContentType(snapshot))
		return enough
	})
	if !errors.Is(err, enough) {
		log.Panic(err)
	}
	// Output: gate: 3.6× the usual speed here, with an image/jpeg
}

// standIn runs the NATS side of oddcam, with a way to raise one alert.
func standIn(ctx context.Context) (url string, raise, stop func()) {
	oddcam := natstest.Must(service.Open(ctx, service.Settings{NATSListen: "127.0.0.1:0"}, nil, nil))
	publisher := natstest.Must(bus.NewPublisher(bus.Remote{URL: oddcam.URL()}, nil))
	var snapshot bytes.Buffer
	_ = jpeg.Encode(&snapshot, scene.New(1, 0).Paint(3*time.Second), nil)
	m := alert.Message{
		ID: "1", Type: alert.AnomalyStarted, Attached: alert.Attachments{Snapshot: snapshot.Bytes()},
		Anomaly: &alert.Anomaly{
			Camera: "gate", EventID: "1", Reason: alert.Reason{Kind: "too_fast", Text: "3.6× the usual speed here"},
		},
	}
	raise = func() { natstest.Must(publisher.Publish(ctx, m)) }
	return oddcam.URL(), raise, func() {
		publisher.Close()
		oddcam.Close()
	}
}
