package main

import (
	"cmp"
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
	command := &cobra.Command{
		Use: "check {FILE | --config FILE}", Short: "Validate a config file, and try each of its cameras",
	}
	path := command.Flags().String("config", "", "the config `FILE`")
	state := command.Flags().String("state", "",
		"the `DIR` that run is given, which has the cameras' certificates and the ntfy topics")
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
			return errors.Join(check(ctx, file, *state), testNotifiers(ctx, file, *state))
		}
		return check(ctx, file, *state)
	})
	return command
}

func check(ctx context.Context, path, state string) error {
	c, err := config.Load(path)
	if err != nil {
		return err
	}
	if err := takeTokens(&c.Settings); err != nil {
		return err
	}
	if err := c.Validate(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if _, err := openNetwork(c.NetworkFolder); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	c.State = cmp.Or(state, c.State)
	if err := keepState(c, path); err != nil {
		return err
	}
	if err := c.CheckZones(ctx, c.Cameras); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	ids := slices.Sorted(maps.Keys(c.Cameras))
	findings := make([]string, len(ids))
	var group errgroup.Group
	group.SetLimit(8) // each takes a decoder
	for i, id := range ids {
		group.Go(func() error {
			var err error
			findings[i], err = probe(ctx, c.Settings, id, c.Cameras[id])
			if err != nil {
				findings[i] = fmt.Sprintf("%s: %v", id, err)
				return fmt.Errorf("%s: not every camera works", path)
			}
			return nil
		})
	}
	err = group.Wait()
	for i, finding := range findings {
		fmt.Println(finding)
		fmt.Print(armedWeeks(c.Cameras[ids[i]]))
	}
	return err
}

// probe tries a camera's sources, and says how they are.
func probe(ctx context.Context, s service.Settings, id string, c service.Camera) (finding string, _ error) {
	size, err := s.Probe(ctx, id, c)
	finding = fmt.Sprintf("%s: ok, %d×%d", id, size.X, size.Y)
	if err == nil && c.EvidenceSource.IsURL() {
		c.Source, c.Model = c.EvidenceSource, ""
		size, err = s.Probe(ctx, id, c)
		finding += fmt.Sprintf(", evidence at %d×%d", size.X, size.Y)
	}
	return finding, err
}

func testNotifiers(ctx context.Context, path, state string) (failure error) {
	settings, err := loadNotifySettings(path)
	if err != nil {
		return nil // check says why
	}
	settings.State = cmp.Or(state, settings.State)
	if len(settings.Notifiers) == 0 {
		return fmt.Errorf("%s: no notifiers", path)
	}
	for _, n := range settings.Notifiers {
		finding := "a test was sent"
		if err := settings.SendTest(ctx, n, logger); err != nil {
			finding, failure = err.Error(), fmt.Errorf("%s: not every notifier works", path)
		}
		fmt.Printf("notifier %s: %s\n", n, finding)
	}
	return failure
}
