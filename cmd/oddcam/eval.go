package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/evaluate"
	"github.com/oddcam/oddcam/stream/pipeline"
)

func evalCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "eval DIR", Short: "Train on DIR/Train, and score DIR/Test against its labels", Args: cobra.ExactArgs(1),
		Long: `Train on DIR/Train, and score DIR/Test against its labels: UCSD's .m file, or a
CSV of clip,first,last. With no DIR/Test, the clips are those in DIR. With no
DIR/Train and no --model, each clip starts cold and its warm-up is not scored.`,
	}
	flags, out := newPipelineFlags(command), newPrinter(command.Flags())
	flags.addDetection(command.Flags())
	flags.addTraining(command.Flags())
	command.MarkFlagsMutuallyExclusive("model", "dirty")
	command.MarkFlagsMutuallyExclusive("model", "without")
	command.MarkFlagsMutuallyExclusive("model", "descriptor")
	report := command.Flags().String("report", "", "write scores, events and the ROC curve to `FILE`, as one HTML page")

	command.RunE = work(func(ctx context.Context, args []string) error {
		set, err := evaluate.Open(args[0])
		if err != nil {
			return err
		}
		if *report != "" {
			if err := checkOutput(*report, flags.model, set.LabelsPath); err != nil {
				return err
			}
		}
		config, err := flags.config()
		if err == nil && config.Model == nil && set.Train != "" {
			config.Model, err = train(ctx, config, set.Train)
		}
		if err != nil {
			return err
		}
		if *report != "" {
			config.Evidence = pipeline.Snapshots
		}
		progress := newProgress("scoring", len(set.Test))
		result, err := set.Score(ctx, config, progress.observe)
		progress.clear()
		if err != nil {
			return err
		}
		if err := out.print(result); err != nil || *report == "" {
			return err
		}
		return result.WriteReport(*report, nil)
	})
	return command
}
