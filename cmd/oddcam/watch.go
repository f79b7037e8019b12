package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/stream/bus"
)

func watchCommand() *cobra.Command {
	command := &cobra.Command{Use: "watch", Short: "Subscribe to NATS and print the alerts", Args: cobra.NoArgs}
	var remote bus.Remote
	addRemoteFlags(command.Flags(), &remote, "nats://"+bus.DefaultAddress, "the NATS server's `URL`")
	out := newPrinter(command.Flags())
	resume := command.Flags().String("resume", "", "go on from where the last watch of this `NAME` stopped, or from the oldest alert")

	command.RunE = work(func(ctx context.Context, _ []string) error {
		client, err := bus.Connect(remote, logger)
		if err != nil {
			return err
		}
		defer client.Close()
		var subscription *bus.Subscription
		if *resume == "" {
			subscription, err = client.Subscribe()
		} else {
			subscription, err = client.Resume(ctx, *resume)
		}
		if err != nil {
			return err
		}
		logger.Info("subscribed", "nats", remote.String())
		return untilStopped(ctx, subscription.Each(ctx, out.message))
	})
	return command
}
