package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/service"
)

func notifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "notify --config FILE", Short: "Run only a config file's notifiers and MQTT, for a fleet or a hub",
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	path := flags.String("config", "", "the config `FILE`, whose cameras are not used")
	nats := flags.String("nats", "", "the NATS server's `URL`, in place of the file's")
	listen := flags.String("listen", "", "serve links, /readyz and /metrics on `ADDR`, in place of the file's")
	cobra.CheckErr(command.MarkFlagRequired("config"))
	command.RunE = work(func(ctx context.Context, _ []string) error {
		s, err := loadNotifySettings(*path)
		if err != nil {
			return err
		}
		s.Worker, s.NATS.URL = nil, cmp.Or(*nats, s.NATS.URL)
		if flags.Changed("listen") {
			s.Listen = *listen
		}
		if err := untilStopped(ctx, service.Notify(ctx, *s, logger)); err != nil {
			return fmt.Errorf("%s: %w", *path, err)
		}
		return nil
	})
	return command
}

// loadNotifySettings reads all of a config file but its cameras. Notifiers always get a state
// folder, for their secrets.
func loadNotifySettings(path string) (*service.Settings, error) {
	s, err := config.LoadSettings(path)
	if err == nil && s.State == "" {
		s.State, err = configState(path)
	}
	if err != nil {
		return nil, err
	}
	return s, takeTokens(s)
}
