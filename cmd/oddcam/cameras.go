package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
	"github.com/oddcam/oddcam/stream/service"
	"github.com/oddcam/oddcam/stream/subscribe"
)

func camerasCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "cameras", Short: "List, add and remove the cameras of a fleet", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("give add, rm or ls") },
	}
	remote := new(subscribe.Remote)
	addRemoteFlags(command.PersistentFlags(), remote, subscribe.DefaultURL, "the `URL` of the fleet's NATS servers")
	command.AddCommand(addCamerasCommand(remote), removeCamerasCommand(remote), listCamerasCommand(remote))
	return command
}

func withFleet(ctx context.Context, remote subscribe.Remote, use func(*service.Fleet) error) error {
	f, err := service.OpenFleet(ctx, remote, logger)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(f)
}

func addCamerasCommand(remote *subscribe.Remote) *cobra.Command {
	command := &cobra.Command{
		Use: "add {ID SOURCE | --config FILE}", Short: "Add a camera, or replace the one with that ID",
		Long: `Add a camera, or replace the one with that ID. No secret is stored: write ${NAME}
in its place, and each worker fills that in from its own environment.`,
		Example: `  oddcam cameras add gate 'rtsp://admin:${GATE_PASSWORD}@gate.lan/stream'`,
	}
	flags, p := command.Flags(), newPipelineFlags(command)
	p.addDetection(flags)
	p.addTimeZone(command)
	p.addReading(command)
	path := flags.String("config", "", "add every camera of the config `FILE`, with its masks and zones")
	for _, perCamera := range cameraFlags {
		command.MarkFlagsMutuallyExclusive("config", perCamera)
	}
	var one config.Definition
	command.Args = func(_ *cobra.Command, args []string) (err error) {
		if *path != "" && len(args) == 0 {
			return nil
		} else if *path != "" || len(args) != 2 {
			return errors.New("give an ID and a SOURCE, or --config")
		}
		if err := alert.CheckCamera(args[0]); err != nil {
			// It may be a URL with a password.
			return errors.New("the ID comes first, and must be 1 to 100 letters, digits, _ or -")
		}
		// The worker judges the sources, once it has filled them in.
		one, err = config.Define(config.Address{Source: args[1], EvidenceSource: p.evidenceSource}, ".", p.liveCamera())
		return err
	}
	command.RunE = work(func(ctx context.Context, args []string) error {
		if *path == "" {
			return addCameras(ctx, *remote, map[string]config.Definition{args[0]: one})
		}
		list, err := config.LoadList(*path)
		if err != nil {
			return err
		}
		if list.NATS.URL != "" && !flags.Changed("nats") {
			list.NATS.Token = cmp.Or(list.NATS.Token, remote.Token)
			*remote = list.NATS
		}
		return addCameras(ctx, *remote, list.Cameras)
	})
	return command
}

func addCameras(ctx context.Context, remote subscribe.Remote, cameras map[string]config.Definition) error {
	for _, d := range cameras { // bad input is named before anything changes
		if _, err := readSeed(d.Model); err != nil {
			return err
		}
	}
	return withFleet(ctx, remote, func(f *service.Fleet) error {
		for _, id := range slices.Sorted(maps.Keys(cameras)) {
			seed, err := readSeed(cameras[id].Model)
			if err != nil {
				return err
			}
			definition, err := json.Marshal(cameras[id])
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			err = f.Add(ctx, id, definition, seed)
			cancel()
			if err != nil {
				return fmt.Errorf("camera %s: %w", id, err)
			}
			fmt.Println("added", id)
		}
		return nil
	})
}

// readSeed returns a model file once that has proved to be one, or nil for no path.
func readSeed(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	if _, err := pipeline.LoadModel(path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func removeCamerasCommand(remote *subscribe.Remote) *cobra.Command {
	return &cobra.Command{
		Use: "rm ID...", Short: "Remove cameras. What they have learned is kept, in case they return.",
		Args: cobra.MinimumNArgs(1),
		RunE: work(func(ctx context.Context, ids []string) error {
			return withFleet(ctx, *remote, func(f *service.Fleet) (errs error) {
				for _, id := range ids {
					err := f.Remove(ctx, id)
					errs = errors.Join(errs, err)
					if err == nil {
						fmt.Println("removed", id)
					}
				}
				return errs
			})
		}),
	}
}

// A listedCamera is a line of `cameras ls`. Its source has no login.
type listedCamera struct {
	Camera string `json:"camera"`
	Worker string `json:"worker"`
	Source string `json:"source"`
	Error  string `json:"error,omitempty"`
}

func listCamerasCommand(remote *subscribe.Remote) *cobra.Command {
	command := &cobra.Command{Use: "ls", Short: "List the cameras, and the worker that has each", Args: cobra.NoArgs}
	out := newPrinter(command.Flags())
	command.RunE = work(func(ctx context.Context, _ []string) error {
		return withFleet(ctx, *remote, func(f *service.Fleet) error {
			cameras, err := f.Cameras(ctx)
			if err != nil {
				return err
			}
			return printCameras(cameras, out.json)
		})
	})
	return command
}

func printCameras(cameras []service.ListedCamera, asJSON bool) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if !asJSON {
		fmt.Fprintln(table, "CAMERA\tWORKER\tSOURCE")
	}
	for _, c := range cameras {
		d, err := config.ParseDefinition(c.Definition)
		line := listedCamera{Camera: c.ID, Worker: c.Worker, Source: capture.NewSource(d.Source).String()}
		if err != nil {
			line.Error = err.Error()
		}
		if !asJSON {
			quoted := strconv.QuoteToGraphic(cmp.Or(line.Error, line.Source)) // it must not drive the terminal
			fmt.Fprintf(table, "%s\t%s\t%s\n", line.Camera, cmp.Or(line.Worker, "-"), quoted[1:len(quoted)-1])
		} else if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
			return err
		}
	}
	return table.Flush()
}
