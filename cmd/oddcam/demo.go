package main

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
	"github.com/oddcam/oddcam/stream/render"
	"github.com/oddcam/oddcam/stream/service"
	"github.com/oddcam/oddcam/stream/subscribe"
)

const (
	demoCamera = "demo"
	demoLesson = 40 * time.Second
	// The film has a cyclist at demoRide, and then starts again.
	demoRide, demoShowing = 3 * time.Second, 25 * time.Second
	// demoFarewell bounds the wait for the last event's end, should NATS be away.
	demoFarewell = 10 * time.Second
)

func demoCommand() *cobra.Command {
	command := &cobra.Command{Use: "demo", Short: "Show the whole product on a generated scene", Args: cobra.NoArgs}
	settings := addServiceFlags(command)
	out := newPrinter(command.Flags())
	length := command.Flags().Duration("for", 0, "stop after this long, in place of waiting for Ctrl-C")
	command.RunE = work(func(ctx context.Context, _ []string) error {
		return untilStopped(ctx, demo(ctx, *settings, *length, out))
	})
	return command
}

func demo(ctx context.Context, settings service.Settings, length time.Duration, out *printer) error {
	s, err := service.Open(ctx, settings, nil, logger)
	if err != nil {
		return err
	}
	defer s.Close()
	dir, err := s.TempDir()
	if err != nil {
		return err
	}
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
	client, err := subscribe.Connect(remote, logger)
	if err != nil {
		return err
	}
	defer client.Close()
	subscription, err := client.Subscribe()
	if err != nil {
		return err
	}
	logger.Info("a cyclist rides through every 25 s, until Ctrl-C; these lines arrive over NATS", "page", s.Page(),
		"nats", remote.String())

	var printing sync.WaitGroup
	defer printing.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if length > 0 {
		time.AfterFunc(length, stop)
	}
	printing.Go(func() { printWholeEvents(ctx, subscription, out) })
	return s.Run(ctx, map[string]service.Camera{demoCamera: camera}, nil)
}

// printWholeEvents prints messages until ctx ends, and then until the open events
// have: a camera sends their ends as it stops.
func printWholeEvents(ctx context.Context, subscription *subscribe.Subscription, out *printer) {
	open := map[string]bool{}
	show := func(m alert.Message) error {
		if m.Anomaly != nil && m.Camera() == demoCamera {
			open[m.Anomaly.EventID] = true
			if m.Type == alert.AnomalyEnded {
				delete(open, m.Anomaly.EventID)
			}
		}
		return out.message(m)
	}
	_ = subscription.Each(ctx, show)
	if len(open) == 0 || ctx.Err() == nil {
		return
	}
	closing, stop := context.WithTimeout(context.WithoutCancel(ctx), demoFarewell)
	defer stop()
	_ = subscription.Each(closing, func(m alert.Message) error {
		err := show(m)
		if len(open) == 0 {
			stop()
		}
		return err
	})
}

// stageDemo films the scene, and learns from the films with no cyclist.
func stageDemo(ctx context.Context, dir string) (service.Camera, error) {
	lesson, showing := filepath.Join(dir, "walkers.avi"), filepath.Join(dir, "square.avi")
	camera := service.Camera{
		Source: capture.NewSource(showing), Loop: true, Model: filepath.Join(dir, "demo.model"),
		Settings: detect.DefaultSettings(),
	}
	// The background starts as the first frame, so anyone in that would linger in it.
	empty, deserted := filepath.Join(dir, "empty.avi"), scene.New(1)
	deserted.Deserted = true
	err := errors.Join(filmScene(ctx, empty, deserted, time.Second), filmScene(ctx, lesson, scene.New(1), demoLesson),
		filmScene(ctx, showing, scene.New(2, demoRide), demoShowing))
	if err != nil {
		return camera, errors.Join(ctx.Err(), err)
	}
	model, err := train(ctx, pipeline.Config{Camera: demoCamera, Settings: camera.Settings}, empty, lesson)
	if err != nil {
		return camera, err
	}
	return camera, pipeline.SaveModel(camera.Model, model)
}

func filmScene(ctx context.Context, path string, s *scene.Scene, length time.Duration) error {
	return render.WriteFilm(ctx, path, func(yield func(render.Shot) bool) {
		for at := time.Duration(0); at < length; at += detect.Interval {
			if !yield(render.Shot{Picture: render.PictureOf(s.Paint(at)), Time: at}) {
				return
			}
		}
	})
}
