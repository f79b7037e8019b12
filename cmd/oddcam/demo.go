package main

import (
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/cmd/oddcam/internal/service"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const (
	demoCamera  = "demo"
	demoLesson  = 40 * time.Second
	demoRide    = 3 * time.Second
	demoShowing = demoRide + scene.RideTime + 5*time.Second
)

func demoCommand() *cobra.Command {
	command := &cobra.Command{Use: "demo", Short: "Show the whole product on a generated scene", Args: cobra.NoArgs}
	var settings config.Service
	addServiceFlags(command.Flags(), &settings)
	out := newPrinter(command.Flags())
	command.RunE = work(func(ctx context.Context, _ []string) error { return untilStopped(ctx, demo(ctx, settings, out)) })
	return command
}

func demo(ctx context.Context, settings config.Service, out *printer) error {
	s, err := service.Open(ctx, settings, nil, logger)
	if err != nil {
		return err
	}
	defer s.Close()
	dir, err := os.MkdirTemp("", "oddcam-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	logger.Info("learning a generated scene: people walk across a square")
	camera, err := stageDemo(ctx, dir)
	if err != nil {
		return err
	}

	// What is printed comes back over NATS, as it would to any subscriber.
	remote := settings.NATS
	if remote.URL == "" {
		remote.URL = s.URL()
	}
	client, err := bus.Connect(remote, logger)
	if err != nil {
		return err
	}
	defer client.Close()
	subscription, err := client.Subscribe()
	if err != nil {
		return err
	}
	logger.Info("now a cyclist will ride through; these lines arrive over NATS", "nats", remote.String(), "subjects", "oddcam.>")

	listening, hangUp := context.WithCancel(ctx)
	defer hangUp()
	alerted := make(chan bool, 1)
	go func() {
		var started bool
		_ = subscription.Each(listening, func(m alert.Message) error {
			started = started || (m.Type == alert.AnomalyStarted && m.Camera() == demoCamera)
			return out.message(m)
		})
		alerted <- started
	}()
	err = s.Run(ctx, map[string]config.Camera{demoCamera: camera}, nil)
	hangUp()
	if started := <-alerted; err == nil && ctx.Err() == nil && !started {
		return errors.New("no alert arrived")
	}
	return err
}

// stageDemo films the scene twice, and learns from the film with no cyclist.
func stageDemo(ctx context.Context, dir string) (config.Camera, error) {
	lesson, showing := filepath.Join(dir, "walkers.avi"), filepath.Join(dir, "square.avi")
	camera := config.Camera{
		Source: capture.NewSource(showing), Model: filepath.Join(dir, "demo.model"), Settings: detect.DefaultSettings(),
	}
	if err := errors.Join(filmScene(lesson, scene.New(1), demoLesson), filmScene(showing, scene.New(2, demoRide), demoShowing)); err != nil {
		return camera, err
	}
	model, err := train(ctx, pipeline.Config{Camera: demoCamera, Settings: camera.Settings}, lesson)
	if err != nil {
		return camera, err
	}
	return camera, pipeline.SaveModel(camera.Model, model)
}

func filmScene(path string, s *scene.Scene, length time.Duration) error {
	const fps = 10
	return capture.WriteVideo(path, fps, length, func(at time.Duration) *image.Gray { return s.Draw(nil, at) })
}
