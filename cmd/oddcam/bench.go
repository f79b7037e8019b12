package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/bench"
	"github.com/oddcam/oddcam/cmd/oddcam/internal/evaluate"
	"github.com/oddcam/oddcam/stream/capture"
)

func benchCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "bench DIR", Short: "Time the detector on DIR/Test beside OpenCV's MOG2", Args: cobra.ExactArgs(1),
	}
	flags, out := newPipelineFlags(command), newPrinter(command.Flags())
	flags.addNetwork(command.Flags())

	command.RunE = work(func(ctx context.Context, args []string) error {
		trainDir, testDir := evaluate.Folders(args[0])
		clips, err := capture.FindClips(testDir)
		if err != nil {
			return err
		}
		config, err := flags.config(ctx)
		if err != nil {
			return err
		}
		if trainDir == "" {
			trainDir = testDir // a detector that is still learning would do too little
		}
		model, err := train(ctx, config, trainDir)
		if err != nil {
			return err
		}
		logger.Info("timing")
		result, err := bench.Run(ctx, model, clips, flags.fps)
		if err != nil {
			return err
		}
		return out.print(result)
	})
	return command
}
