package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/stream/service"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "backup STATE FILE", Short: "Copy a state folder to one file, even while oddcam runs", Args: cobra.ExactArgs(2),
		RunE: work(func(_ context.Context, args []string) error { return backUp(args[0], args[1]) }),
	}
}

// backUp replaces an earlier backup only with a whole one.
func backUp(state, path string) error {
	if isWithin(state, path) {
		return errors.New("a backup cannot go in the folder that it is of")
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := service.Backup(file, state); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func isWithin(folder, path string) bool {
	folder, _ = filepath.Abs(folder)
	path, _ = filepath.Abs(path)
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use: "restore FILE STATE", Short: "Make a state folder from a backup", Args: cobra.ExactArgs(2),
		RunE: work(func(_ context.Context, args []string) error { return service.Restore(args[0], args[1]) }),
	}
}
