package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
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
	flags.IntSliceVar(&o.Export, "export", nil,
		"also write the moment with this `RANK` as a ZIP, with the recording's own packets")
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
		c, err := p.config(ctx)
		if err != nil {
			return err
		}
		o.Settings, o.Plan, o.Model = c.Settings, c.Plan, c.Model
		o.Start, o.TimeZone = c.Start, c.TimeZone
		o.FPS, o.Log, o.Network = c.FPS, logger, c.Network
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
		o.Command, o.Asked = askingAgain(flags, paths)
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
			if m.Exported != "" {
				fmt.Println("exported:", m.Exported)
			}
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
	flags.BoolVar(&o.All, "all", false, "with --changed, also list faint changes, many of which are of the light")
	from := flags.String("from", "", "list nothing before this `TIME`")
	to := flags.String("to", "", "list nothing from this `TIME` on")
	hours := flags.StringArray("hours", nil, "list only what is in this `WINDOW`, such as 22:00-06:00")
	checkFlags(command, func() error {
		for _, text := range *hours {
			window, err := schedule.Parse(text)
			if err != nil {
				return err
			}
			o.Limits.Hours = append(o.Limits.Hours, window)
		}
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

// askingAgain returns the words of a command that scans the same footage from any folder, and those of its question.
func askingAgain(flags *pflag.FlagSet, paths []string) (command, question []string) {
	command = []string{"oddcam", "scan"}
	for _, path := range paths {
		absolute, _ := filepath.Abs(path)
		command = append(command, absolute)
	}
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if kind, _ := pflag.UnquoteUsage(flag); (kind == "DIR" || kind == "FILE") && value != config.NoNetwork {
				value, _ = filepath.Abs(value)
			}
			switch flag.Name {
			case "out", "config", "start", "time-zone", "fps", "network":
				command = append(command, "--"+flag.Name, value)
			case "export", "jobs", "log-level", "log-format":
			default:
				question = append(question, "--"+flag.Name+"="+value)
			}
		}
	})
	return command, question
}
