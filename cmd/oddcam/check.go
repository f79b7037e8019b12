package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{Use: "check {FILE | --config FILE}", Short: "Validate a config file, and try each of its cameras"}
	path := command.Flags().String("config", "", "the config `FILE`")
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 || (len(args) == 1) == (*path != "") {
			return errors.New("give one config file")
		}
		return nil
	}
	command.RunE = work(func(ctx context.Context, args []string) error { return check(ctx, append(args, *path)[0]) })
	return command
}

func check(ctx context.Context, path string) error {
	c, err := config.Load(path)
	if err != nil {
		return err
	}
	if err := c.Validate(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	ids := slices.Sorted(maps.Keys(c.Cameras))
	findings := make([]string, len(ids))
	var group errgroup.Group
	group.SetLimit(8) // each takes a decoder
	for i, id := range ids {
		group.Go(func() error {
			camera, err := c.Cameras[id].Prepare(id)
			if err == nil {
				size, probeErr := camera.Probe(ctx)
				findings[i], err = fmt.Sprintf("%s: ok, %d×%d", id, size.X, size.Y), probeErr
			}
			if err != nil {
				findings[i] = fmt.Sprintf("%s: %v", id, err)
				return fmt.Errorf("%s: not every camera works", path)
			}
			return nil
		})
	}
	err = group.Wait()
	for _, finding := range findings {
		fmt.Println(finding)
	}
	return err
}
