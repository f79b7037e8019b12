package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/evaluate"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

type evaluator struct {
	*pipelineFlags
	out            *printer
	report, labels string
	scores         scoresFile
}

func evalCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "eval DIR", Short: "Train on a data set, and score its test clips against their labels",
		Args: cobra.ExactArgs(1),
		Long: `Train on DIR/Train, and score DIR/Test against its labels: UCSD's .m file, or a
CSV of clip,first,last. With no DIR/Test, the clips are those in DIR. With no
DIR/Train and no --model, each clip starts cold and its warm-up is not scored.
CUHK Avenue and ShanghaiTech are read as they ship, with a model for each scene.`,
	}
	flags := command.Flags()
	e := &evaluator{pipelineFlags: newPipelineFlags(command), out: newPrinter(flags)}
	e.addNetwork(flags)
	e.addDetection(flags)
	e.addTraining(flags)
	command.MarkFlagsMutuallyExclusive("model", "dirty")
	command.MarkFlagsMutuallyExclusive("model", "without")
	command.MarkFlagsMutuallyExclusive("model", "descriptor")
	flags.StringVar(&e.report, "report", "", "write scores, events and the ROC curve to `FILE`, as one HTML page")
	flags.StringVar(&e.scores.path, "scores", "", "write each frame's score to `FILE`, as CSV")
	flags.StringVar(&e.labels, "labels", "", "the labels' `FILE`, in place of the data set's own")
	command.RunE = work(func(ctx context.Context, args []string) error {
		err := e.evaluate(ctx, args[0])
		return errors.Join(err, e.scores.close())
	})
	return command
}

func (e *evaluator) evaluate(ctx context.Context, dir string) error {
	set, err := evaluate.Open(ctx, dir, e.labels)
	if err != nil {
		return err
	}
	config, err := e.config(ctx)
	if err := checkOutputs([]string{e.report, e.scores.path}, e.model, set.LabelsPath); err != nil {
		return err
	}
	if err != nil {
		return err
	}
	if e.report != "" {
		config.Snapshots = true
	}
	tally := set.Tally(config)
	for _, scene := range set.Scenes {
		if err := e.score(ctx, scene, config, tally); err != nil {
			return err
		}
	}
	result, err := tally.Result()
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if err := e.out.print(result); err != nil || e.report == "" {
		return err
	}
	return result.WriteReport(e.report, nil)
}

func (e *evaluator) score(
	ctx context.Context, scene evaluate.Scene, config pipeline.Config, tally *evaluate.Tally,
) (err error) {
	if config.Model == nil && len(scene.Train) > 0 {
		config.Model, err = trainOn(ctx, config, scene.Train)
	} else if config.Model == nil && scene.Name != "" {
		logger.Warn("a scene has nothing to train on, so its clips start cold", "scene", scene.Name)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Dir(scene.Train[0].Path), err)
	}
	config.FPS = cmp.Or(config.FPS, scene.FPS)
	progress := newProgress("scoring", len(scene.Test))
	defer progress.clear()
	return tally.Score(ctx, scene.Test, config, func(clip archive.Clip, f *capture.Frame, r *detect.Result) error {
		if e.scores.path == "" {
			return progress.observe(clip, f, r)
		}
		return errors.Join(e.scores.observe(clip, f, r), progress.observe(clip, f, r))
	})
}
