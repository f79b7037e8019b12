package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

type replayer struct {
	*pipelineFlags
	out    *printer
	remote bus.Remote
	scores string
}

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "replay CLIP...", Short: "Run the detector over recordings, flat out and reproducibly", Args: cobra.MinimumNArgs(1),
	}
	flags := command.Flags()
	r := &replayer{pipelineFlags: newPipelineFlags(command), out: newPrinter(flags)}
	r.addDetection(flags)
	r.addCamera(flags)
	addRemoteFlags(flags, &r.remote, "", "also publish to the NATS server at `URL`")
	flags.StringVar(&r.scores, "scores", "", "write each frame's score to `FILE`, as CSV")
	command.RunE = work(r.replay)
	return command
}

func (r *replayer) replay(ctx context.Context, paths []string) (err error) {
	clips, err := capture.FindClips(paths...)
	if err != nil {
		return err
	}
	config, err := r.config()
	if err != nil {
		return err
	}
	var client *bus.Client
	if r.remote.URL != "" {
		if client, err = bus.Connect(r.remote, logger); err != nil {
			return err
		}
		defer client.Close()
	}
	scores := &scoresFile{path: r.scores}
	if r.scores != "" {
		if err := checkOutput(r.scores, append(paths, r.model)...); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, scores.close()) }()
	}

	progress := newProgress("replaying", len(clips))
	defer progress.clear()
	config.Sink = func(m alert.Message) error {
		if client != nil {
			// The ends of open events are still sent after an interrupt.
			if err := client.Publish(context.WithoutCancel(ctx), m); err != nil {
				return err
			}
		}
		if m.Durable() {
			progress.clear()
		}
		return r.out.message(m)
	}
	var watched bool
	err = pipeline.Replay(ctx, clips, config, func(clip capture.Clip, f *capture.Frame, result *detect.Result) error {
		watched = watched || result.State == detect.Watching
		return cmp.Or(progress.observe(clip, f, result), scores.write(clip.Name, f.Number, result.Score))
	})
	if err == nil && !watched && config.Model == nil {
		logger.Warn("the footage ended while still learning: give --model, or a shorter --warmup")
	}
	return err
}

// A scoresFile is created with its first row, so that bad input leaves an
// earlier one as it was. With no path it writes nothing.
type scoresFile struct {
	path string
	file *os.File
	rows *csv.Writer
}

func (s *scoresFile) write(clip string, frame int, score float32) (err error) {
	if s.path == "" {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.Create(s.path); err != nil {
			return err
		}
		s.rows = csv.NewWriter(s.file)
		_ = s.rows.Write([]string{"clip", "frame", "score", "flagged"}) // an error shows again below
	}
	if strings.IndexAny(clip, "=+-@\t\r") == 0 {
		clip = "'" + clip // or a spreadsheet would run it as a formula
	}
	flagged := "0"
	if score > 1 {
		flagged = "1"
	}
	return s.rows.Write([]string{clip, strconv.Itoa(frame), strconv.FormatFloat(float64(score), 'f', -1, 32), flagged})
}

func (s *scoresFile) close() error {
	if s.file == nil {
		return nil
	}
	s.rows.Flush()
	return cmp.Or(s.rows.Error(), s.file.Close())
}
