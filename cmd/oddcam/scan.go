package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/scan"
)

// These keep a report, and the number of decoders, within reason.
const maxTop, maxJobs = 500, 256

func scanCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "scan CLIP... --out DIR", Short: "Find the most unusual moments of a recording", Args: cobra.MinimumNArgs(1),
		Long: `Find the most unusual moments of a recording, and write report.html, summary.mp4
and events.csv to DIR. Folders are read to any depth. It learns from all of the
footage before it ranks any. If it is interrupted, run it again to go on.`,
	}
	flags, p := command.Flags(), newPipelineFlags(command)
	var o scan.Options
	flags.StringVar(&o.Out, "out", "", "write the results to `DIR`")
	flags.IntVar(&o.Top, "top", 10, "find `N` moments")
	flags.IntVar(&o.Jobs, "jobs", min(runtime.GOMAXPROCS(0), maxJobs), "read `N` parts at a time")
	flags.StringVar(
		&p.model, "model", "", "judge movement by the model in `FILE`, in place of learning it from the footage")
	flags.StringVar(&p.camera, "camera", p.camera,
		"scan only the camera with this `ID` or, if none has it, take all the footage for that camera's")
	flags.Lookup("camera").DefValue = ""
	p.addStart(command)
	p.addConfig(command)
	cobra.CheckErr(command.MarkFlagRequired("out"))
	checkFlags(command, func() error {
		if o.Top < 1 || o.Top > maxTop || o.Jobs < 1 || o.Jobs > maxJobs {
			return fmt.Errorf("--top is from 1 to %d, and --jobs from 1 to %d", maxTop, maxJobs)
		} else if o.Out == "" {
			return errors.New("--out must name a folder")
		}
		return nil
	})

	command.RunE = work(func(ctx context.Context, paths []string) error {
		config, err := p.config()
		if err != nil {
			return err
		}
		o.Settings, o.Plan, o.Model = config.Settings, config.Plan, config.Model
		o.Start, o.TimeZone = config.Start, config.TimeZone
		o.FPS, o.Log = config.FPS, logger
		if flags.Changed("camera") || flags.Changed("config") {
			o.Camera = p.camera
		}
		progress := newProgress("", 1)
		o.Progress = progress.show
		moments, err := scan.Run(ctx, paths, o)
		progress.clear()
		if ctx.Err() != nil && err != nil {
			return errors.New("interrupted: the same command goes on from here")
		} else if err != nil {
			return err
		}
		for _, m := range moments {
			fmt.Println(m)
		}
		_, err = fmt.Println("report:", filepath.Join(o.Out, scan.ReportName))
		return err
	})
	return command
}
