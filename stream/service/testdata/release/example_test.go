package service_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/service"
)

// The body of a main that watches one camera until Ctrl-C.
func Example() {
	capture.Serve()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	settings := service.Settings{Listen: service.DefaultListen, State: "state"}
	s, err := service.Open(ctx, settings, func(m alert.Message) { fmt.Println(m) }, slog.Default())
	if err != nil {
		log.Panic(err)
	}
	defer s.Close()

	gate := service.Camera{Source: capture.NewSource("rtsp://gate.lan/stream"), Settings: detect.DefaultSettings()}
	if err := s.Run(ctx, map[string]service.Camera{"gate": gate}, nil); err != nil {
		log.Panic(err)
	}
}
