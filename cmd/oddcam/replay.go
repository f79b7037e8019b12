package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/evaluate"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
	"github.com/oddcam/oddcam/stream/render"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// videoPixels bounds the frames of --video.
const videoPixels = 1920 * 1080

type replayer struct {
	*pipelineFlags
	out                           *printer
	remote                        subscribe.Remote
	scores, video, report, labels string

	// The outputs that were asked for fill these in.
	config    pipeline.Config
	publisher *bus.Publisher
	tally     *evaluate.Tally
	observers []pipeline.Observer
	closers   []func() error
}

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "replay CLIP...", Short: "Run the detector over recordings, flat out and reproducibly",
		Args: cobra.MinimumNArgs(1),
	}
	flags := command.Flags()
	r := &replayer{pipelineFlags: newPipelineFlags(command), out: newPrinter(flags)}
	r.addNetwork(flags)
	r.addDetection(flags)
	r.addCamera(command)
	r.addRecording(command)
	r.addCapture(command)
	r.addConfig(command)
	addRemoteFlags(flags, &r.remote, "", "also publish to the NATS server at `URL`")
	flags.StringVar(&r.scores, "scores", "", "write each frame's score to `FILE`, as CSV")
	flags.StringVar(&r.video, "video", "", "write the annotated video to `FILE`: .mp4, .mov, .mkv, .webm or .avi")
	flags.StringVar(&r.report, "report", "", "write scores, events and the ROC curve to `FILE`, as one HTML page")
	flags.StringVar(&r.labels, "labels", "", "the report's labels `FILE`, if it is not beside the clips")
	command.RunE = work(func(ctx context.Context, paths []string) error {
		return r.replay(ctx, paths, flags.Changed("camera") || flags.Changed("config"))
	})
	return command
}

// findClips returns those to replay. Only clips that are to follow on need be of one camera.
func (r *replayer) findClips(ctx context.Context, paths []string, isNamed bool) ([]archive.Clip, error) {
	var camera string
	if isNamed {
		camera = r.camera
	}
	found, err := findFootage(ctx, paths, r.config.TimeZone, camera)
	if err != nil || !r.config.Continuous || !r.config.Start.IsZero() {
		return found.clips, err
	}
	return found.ofOneCamera(isNamed)
}

func (r *replayer) replay(ctx context.Context, paths []string, isNamed bool) (err error) {
	if r.config, err = r.pipelineFlags.config(ctx); err != nil {
		return err
	}
	clips, err := r.findClips(ctx, paths, isNamed)
	if err != nil {
		return err
	}
	defer func() {
		for _, finish := range r.closers {
			err = errors.Join(err, finish())
		}
	}()
	if err := r.openOutputs(ctx, clips); err != nil {
		return err
	}

	progress := newProgress("replaying", len(clips))
	defer progress.clear()
	r.config.Sink = func(m alert.Message) error {
		if m.Durable() {
			progress.clear()
		}
		if r.tally != nil {
			r.tally.Note(m)
		}
		if r.publisher != nil {
			// The ends of open events are still sent after an interrupt.
			var err error
			m, err = r.publisher.Publish(context.WithoutCancel(ctx), m)
			if err != nil {
				return err
			}
		}
		return r.out.message(m)
	}
	var watched bool
	err = pipeline.Replay(ctx, clips, r.config, func(clip archive.Clip, f *capture.Frame, result *detect.Result) error {
		watched = watched || result.State == detect.Watching
		for _, observe := range r.observers {
			if err := observe(clip, f, result); err != nil {
				return err
			}
		}
		return progress.observe(clip, f, result)
	})
	if err == nil && !watched && r.config.Model == nil {
		logger.Warn("the footage ended while still learning: give --model, or a shorter --warmup")
	}
	if r.tally != nil && (err == nil || pipeline.IsDamage(err)) {
		r.tally.NoteDamage(err)
		result, noCurve := r.tally.Result()
		err = errors.Join(result.WriteReport(r.report, noCurve), err)
	}
	return err
}

func (r *replayer) openOutputs(ctx context.Context, clips []archive.Clip) (err error) {
	taken := []string{r.model, r.labels}
	for _, clip := range clips {
		taken = append(taken, clip.Path)
	}
	if r.report != "" {
		set, err := evaluate.Beside(clips, r.labels)
		if err != nil {
			return err
		}
		r.tally = set.Tally(r.config)
		r.config.Snapshots = true
		taken = append(taken, set.LabelsPath)
		r.observers = append(r.observers, r.tally.Observe)
	}
	if err := checkOutputs([]string{r.scores, r.video, r.report}, taken...); err != nil {
		return err
	}

	if r.remote.URL != "" {
		if r.publisher, err = bus.NewPublisher(r.remote, logger); err != nil {
			return err
		}
		r.config.Clips = true
		r.closers = append(r.closers, func() error { r.publisher.Close(); return nil })
	}
	if r.scores != "" {
		scores := &scoresFile{path: r.scores}
		r.observers, r.closers = append(r.observers, scores.observe), append(r.closers, scores.close)
	}
	if r.video != "" {
		// What has been replayed is still written after an interrupt.
		film, err := render.NewFilm(context.WithoutCancel(ctx), r.video, detect.Interval)
		if err != nil {
			return err
		}
		r.config.PicturePixels = videoPixels
		r.observers, r.closers = append(r.observers, annotate(film)), append(r.closers, film.Close)
	}
	return nil
}

func annotate(film *render.Film) pipeline.Observer {
	return func(clip archive.Clip, f *capture.Frame, r *detect.Result) error {
		if f.Picture == nil {
			return nil
		}
		shot := pipeline.ShotOf(f, r)
		if f.Still {
			shot.Time = 0 // it then gets one frame of the film, however long it stood
		}
		shot.Caption = fmt.Sprintf("%.40s  frame %d  %s  score %.2f", clip.Name, f.Number, r.State, r.Score)
		return film.Add(shot)
	}
}
