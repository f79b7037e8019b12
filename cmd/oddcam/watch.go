package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/subscribe"
)

var onLoopback = regexp.MustCompile(`^(nats://)?(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$`)

func watchCommand() *cobra.Command {
	command := &cobra.Command{Use: "watch", Short: "Subscribe to NATS and print the alerts", Args: cobra.NoArgs}
	var remote subscribe.Remote
	addRemoteFlags(command.Flags(), &remote, subscribe.DefaultURL, "the NATS server's `URL`")
	out := newPrinter(command.Flags())
	resume := command.Flags().String("resume", "",
		"go on from where the last watch of this `NAME` stopped, or from the oldest alert")
	dir := command.Flags().String("save", "", "download each event's snapshot and clip to `DIR`")

	command.RunE = work(func(ctx context.Context, _ []string) error {
		if remote.Token == "" && onLoopback.MatchString(remote.URL) { // as the embedded server is
			remote.Token = os.Getenv(pageTokenVariable)
		}
		client, err := subscribe.Connect(remote, logger)
		if err != nil {
			return err
		}
		defer client.Close()
		handle := out.message
		if *dir != "" {
			if err := os.MkdirAll(*dir, 0o700); err != nil {
				return err
			}
			handle = func(m alert.Message) error {
				if err := saveEvidence(ctx, client, *dir, m.Anomaly); err != nil {
					return err
				}
				return out.message(m)
			}
		}
		var subscription *subscribe.Subscription
		if *resume == "" {
			subscription, err = client.Subscribe()
		} else {
			subscription, err = client.Resume(ctx, *resume)
		}
		if err != nil {
			return err
		}
		logger.Info("subscribed", "nats", remote.String())
		return untilStopped(ctx, subscription.Each(ctx, handle))
	})
	return command
}

// saveEvidence keeps one snapshot and one clip of an event: the latest named. What
// cannot be fetched is logged, but a file that cannot be written is an error.
func saveEvidence(ctx context.Context, client *subscribe.Client, dir string, a *alert.Anomaly) error {
	if a == nil {
		return nil
	}
	// Anyone on the server can send an event ID, so it must not choose the folder.
	stem := filepath.Join(dir, a.FileName()+"_"+url.PathEscape(fmt.Sprintf("%.36s", a.EventID)))
	for extension, name := range map[string]string{".jpg": a.Evidence.Snapshot, ".mp4": a.Evidence.Clip} {
		if name == "" {
			continue
		}
		data, err := client.Fetch(ctx, a.Evidence.Bucket, name)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			logger.Warn("not saved", "object", name, "error", err)
		} else if err := renameio.WriteFile(stem+extension, data, 0o600, renameio.WithTempDir(dir)); err != nil {
			return err
		}
	}
	return nil
}
