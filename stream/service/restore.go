package service

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// restoringFile is in a state folder until its restore is whole. A rename would not do, since the folder may be a
// mount.
const restoringFile = "restoring"

func checkRestored(state string) error {
	if _, err := os.Lstat(filepath.Join(state, restoringFile)); err == nil {
		return fmt.Errorf("%s: its restore was cut short, or is still going on: run `oddcam restore` again", state)
	}
	return nil
}

// Restore makes a state folder of a backup. The folder must be empty, or not there, and is left so on failure.
// One whose restore is cut short can be used for nothing but another.
func Restore(backup, state string) error {
	archive, err := zip.OpenReader(backup)
	if err != nil {
		return fmt.Errorf("%s: %w", backup, err)
	}
	defer archive.Close()
	if archive.Comment != backupMark {
		return fmt.Errorf("%s is no backup of this oddcam's or an earlier one's", backup)
	} else if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.UncompressedSize64 > 0 }) {
		return fmt.Errorf("%s has nothing in it", backup)
	}
	if entries, _ := os.ReadDir(state); len(entries) > 0 && checkRestored(state) == nil {
		return fmt.Errorf("%s is not empty: move it aside first, so that nothing is lost", state)
	}
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	mark, err := os.Create(filepath.Join(state, restoringFile))
	if err != nil {
		return err
	}
	defer mark.Close()
	if err := copyWhole(state, archive, mark); err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	return nil
}

// copyWhole has all the files on the disk before it removes the mark, or else none.
func copyWhole(state string, files fs.FS, mark *os.File) error {
	if err := errors.Join(unix.Syncfs(int(mark.Fd())), removeRestored(state)); err != nil {
		return err
	}
	failure := os.CopyFS(state, files)
	if failure != nil {
		if err := removeRestored(state); err != nil {
			return errors.Join(failure, err)
		}
	}
	if err := unix.Syncfs(int(mark.Fd())); err != nil {
		return errors.Join(failure, err)
	}
	return errors.Join(failure, os.Remove(mark.Name()))
}

func removeRestored(state string) error {
	entries, err := os.ReadDir(state)
	for _, entry := range entries {
		if entry.Name() != restoringFile {
			err = errors.Join(err, os.RemoveAll(filepath.Join(state, entry.Name())))
		}
	}
	return err
}
