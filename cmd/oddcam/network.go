package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/network"
)

const networkVariable = "ODDCAM_NETWORK"

// openNetwork returns the one in a folder, or else the usual one, which may have yet to be fetched. It is nil for none.
func openNetwork(folder string) (*network.Network, error) {
	switch folder = cmp.Or(folder, os.Getenv(networkVariable)); folder {
	case config.NoNetwork:
		return nil, nil //nolint:nilnil // none is a choice
	case "":
	default:
		n, err := network.Open(folder)
		if err != nil {
			return nil, fmt.Errorf("the network: %w (see --network)", err)
		}
		return n, nil
	}
	n, err := network.Usual()
	if err != nil {
		logger.Warn("the network has no folder, so this uses pixels alone and names nothing (see --network)", "error", err)
		return nil, nil //nolint:nilnil // it has been said
	}
	var bar *progress
	n.Progress = func(share float64) {
		const step = "downloading the network"
		if bar == nil {
			bar = newProgress(step, 1)
		}
		bar.show(step, share)
		if share == 1 {
			bar.clear()
		}
	}
	return n, nil
}

// fetchNetwork is openNetwork for recordings, which are judged alike from their first frame to their last.
func fetchNetwork(ctx context.Context, folder string) (*network.Network, error) {
	n, err := openNetwork(folder)
	if n != nil {
		if err := n.Fetch(ctx); err != nil && ctx.Err() == nil {
			logger.Warn("there is no network, so this uses pixels alone and names nothing (see --network)", "error", err)
		}
	}
	return n, err
}

func networkCommand() *cobra.Command {
	return &cobra.Command{
		Use: "network", Short: "Download the network, unless it is there, and print its folder", Args: cobra.NoArgs,
		Long: `Download the network, unless it is there, and print its folder. For a machine
with no connection, copy that folder and name it with --network.`,
		RunE: work(func(ctx context.Context, _ []string) error {
			n, err := openNetwork("")
			if n == nil {
				return cmp.Or(err, errors.New("there is no folder for it: set $"+networkVariable))
			}
			if err := n.Fetch(ctx); err != nil {
				return err
			}
			_, err = fmt.Println(n.Folder())
			return err
		}),
	}
}
