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
	"github.com/oddcam/oddcam/stream/service"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{Use: "check {FILE | --config FILE}", Short: "Validate a config file, and try each of its cameras"}
	path := command.Flags().String("config", "", "the config `FILE`")
	sendTest := command.Flags().Bool("send-test", false, "also send a test through each notifier")
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 || (len(args) == 1) == (*path != "") {
			return errors.New("give one config file")
		}
		return nil
	}
	command.RunE = work(func(ctx context.Context, args []string) error {
		file := append(args, *path)[0]
		if *sendTest {
			return errors.Join(testNotifiers(ctx, file), check(ctx, file))
		}
		return check(ctx, file)
	})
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
			var err error
			findings[i], err = probe(ctx, id, c.Cameras[id])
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

// probe tries a camera's sources, and says how they are.
func probe(ctx context.Context, id string, c service.Camera) (finding string, _ error) {
	camera, err := c.Prepare(id)
	if err != nil {
		return "", err
	}
	size, err := camera.Probe(ctx)
	finding = fmt.Sprintf("%s: ok, %d×%d", id, size.X, size.Y)
	if err == nil && c.EvidenceSource.IsURL() {
		camera.Source, camera.Model = c.EvidenceSource, nil
		size, err = camera.Probe(ctx)
		finding += fmt.Sprintf(", evidence at %d×%d", size.X, size.Y)
	}
	if c.Source.IsUnverified() {
		finding += ", but its certificate is not verified: set its ca or its fingerprint"
	}
	return finding, err
}

func testNotifiers(ctx context.Context, path string) (failure error) {
	settings, err := config.LoadSettings(path)
	if err != nil {
		return nil // check says why
	}
	if len(settings.Notifiers) == 0 {
		return fmt.Errorf("%s: no notifiers", path)
	}
	for _, n := range settings.Notifiers {
		finding := "a test was sent"
		if err := service.SendTest(ctx, n); err != nil {
			finding, failure = err.Error(), fmt.Errorf("%s: not every notifier works", path)
		}
		fmt.Printf("notifier %s: %s\n", n, finding)
	}
	return failure
}
