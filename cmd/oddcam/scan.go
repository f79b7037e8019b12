package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/scan"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/schedule"
	"github.com/oddcam/oddcam/stream/service"
)

// These keep a report, and the number of decoders, within reason.
const maxTop, maxJobs = 500, 256

func scanCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "scan CLIP... --out DIR", Short: "Find the most unusual moments of a recording, or ask it about a place",
		Args: cobra.MinimumNArgs(1),
		Long: `Find the most unusual moments of a recording, and write report.html, summary.mp4
and events.csv to DIR. Folders are read to any depth. It learns from all of the
footage before it ranks any. If it is interrupted, run it again to go on.

With --changed or --moved it lists what happened in a region, in order of time.
Any report lets you draw the region, and gives the command.`,
	}
	flags, p := command.Flags(), newPipelineFlags(command)
	p.addNetwork(flags)
	var o scan.Options
	addQuestionFlags(command, p, &o)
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
		config, err := p.config(ctx)
		if err != nil {
			return err
		}
		o.Settings, o.Plan, o.Model = config.Settings, config.Plan, config.Model
		o.Start, o.TimeZone = config.Start, config.TimeZone
		o.FPS, o.Log, o.Network = config.FPS, logger, config.Network
		if o.Limits.Labels != nil && o.Network.Name() == "" {
			return errors.New("--label needs the network (see --network)")
		}
		if flags.Changed("camera") || flags.Changed("config") {
			o.Camera = p.camera
		}
		found, err := findFootage(ctx, paths, o.TimeZone, o.Camera)
		if err == nil && o.Camera == "" {
			err = found.checkDoubts()
		}
		if err != nil {
			return err
		}
		o.Command = askingAgain(command, paths)
		progress := newProgress("", 1)
		o.Progress = progress.show
		moments, err := scan.Run(ctx, found.cameras, o)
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

// addQuestionFlags must come before the flags that give the zones and the time zone,
// so that its check comes after theirs.
func addQuestionFlags(command *cobra.Command, p *pipelineFlags, o *scan.Options) {
	flags := command.Flags()
	changed := flags.String("changed", "", "list each lasting change in a `REGION`: LEFT,TOP,RIGHT,BOTTOM, or a zone")
	moved := flags.String("moved", "", "list each passage through a `REGION`")
	command.MarkFlagsMutuallyExclusive("changed", "moved")
	flags.StringSliceVar(&o.Limits.Labels, "label", nil,
		"list only what has one of these `NAMES`, such as person, vehicle or animal")
	command.MarkFlagsMutuallyExclusive("changed", "label")
	flags.BoolVar(&o.All, "all", false, "with --changed, also list the lesser changes of a region that changes often")
	from := flags.String("from", "", "list nothing before this `TIME`")
	to := flags.String("to", "", "list nothing from this `TIME` on")
	flags.Func("hours", "list only what is in this `WINDOW`, such as 22:00-06:00", func(text string) error {
		window, err := schedule.Parse(text)
		o.Limits.Hours = append(o.Limits.Hours, window)
		return err
	})
	checkFlags(command, func() error {
		zone, err := service.LoadTimeZone(p.timeZone)
		for name, question := range map[string]scan.Question{"changed": scan.Changed, "moved": scan.Moved} {
			if err == nil && flags.Changed(name) {
				o.Question = question
				o.Region, err = scan.ParseRegion(cmp.Or(*changed, *moved), p.settings.Zones)
			}
		}
		if err == nil && *from != "" {
			o.Limits.From, err = archive.ParseTime(*from, zone)
		}
		if err == nil && *to != "" {
			o.Limits.To, err = archive.ParseTime(*to, zone)
		}
		if err == nil && *to != "" && !o.Limits.To.After(o.Limits.From) {
			return errors.New("--to must come after --from")
		}
		return err
	})
}

// askingAgain returns the words of a command that scans the same footage, from any folder.
func askingAgain(command *cobra.Command, paths []string) []string {
	words := []string{"oddcam", "scan"}
	for _, path := range paths {
		absolute, _ := filepath.Abs(path)
		words = append(words, absolute)
	}
	for _, name := range []string{"out", "config", "start", "time-zone", "fps"} {
		flag := command.Flags().Lookup(name)
		value := flag.Value.String()
		if name == "out" || name == "config" {
			value, _ = filepath.Abs(value)
		}
		if flag.Changed {
			words = append(words, "--"+name, value)
		}
	}
	return words
}
