package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/oddcam/oddcam/stream/service"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "backup STATE FILE", Short: "Copy a state folder to one file, even while oddcam runs", Args: cobra.ExactArgs(2),
		RunE: work(func(_ context.Context, args []string) error { return backUp(args[0], args[1]) }),
	}
}

// backUp replaces an earlier backup only with a whole one. Until then the file has no name, so a kill leaves nothing.
// A file system that cannot do that has it in plain sight.
func backUp(state, path string) error {
	if isWithin(state, path) {
		return errors.New("a backup cannot go in the folder that it is of")
	}
	part := path + ".part"
	_ = os.Remove(part)
	defer os.Remove(part)
	file, unsupported := os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, 0o600)
	var err error
	if unsupported != nil {
		if file, err = os.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return err
		}
	}
	defer file.Close()
	if err := cmp.Or(service.Backup(file, state), file.Sync()); err != nil {
		return err
	}
	if unsupported == nil {
		err = unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", file.Fd()), unix.AT_FDCWD, part, unix.AT_SYMLINK_FOLLOW)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.Rename(part, path)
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
