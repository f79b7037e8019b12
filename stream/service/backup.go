package service

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// backupMark is the comment of a backup's ZIP, and gives its version.
const backupMark = "oddcam backup, version 1"

// Backup writes a state folder as a ZIP. A service may be using the folder meanwhile.
func Backup(w io.Writer, state string) error {
	if _, err := os.Stat(filepath.Join(state, lockFile)); err != nil {
		return fmt.Errorf("%s is no state folder: `oddcam run` logs where its own is", state)
	}
	if err := checkRestored(state); err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	if err := archive.SetComment(backupMark); err != nil {
		return err
	}
	if err := addFolder(archive, state, "."); err != nil {
		return err
	}
	return archive.Close()
}

// addFolder adds a folder's files as they were at one moment, and then its folders. Every file in a
// state is either replaced whole or only added to, so each store comes out as a power cut would leave it,
// which it is made to outlast.
func addFolder(archive *zip.Writer, state, folder string) error {
	files, folders, err := openTogether(filepath.Join(state, folder))
	defer closeAll(files)
	if err != nil {
		return err
	}
	for _, file := range files {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		name := filepath.ToSlash(filepath.Join(folder, info.Name()))
		copied, err := archive.CreateHeader(&zip.FileHeader{Name: name, Modified: info.ModTime()})
		if err != nil {
			return err
		}
		if _, err := io.Copy(copied, file); err != nil {
			return err
		}
	}
	// Backwards, what points comes before what it points at: consumers ("obs") before messages
	// ("msgs"), and alerts ("ODDCAM") before their evidence ("OBJ_…").
	for _, name := range slices.Backward(folders) {
		if err := addFolder(archive, state, filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// openTogether opens all of a folder's files while none comes or goes. An open file outlasts its removal.
func openTogether(folder string) (files []*os.File, folders []string, _ error) {
	const attempts = 100
	for range attempts {
		names, folders, err := list(folder)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil, nil
		} else if err != nil {
			return nil, nil, err
		}
		files, err := openAll(folder, names)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return files, nil, err
		}
		if after, _, _ := list(folder); err == nil && slices.Equal(names, after) {
			return files, folders, nil
		}
		closeAll(files)
	}
	return nil, nil, fmt.Errorf("%s changes too fast to be copied: try again", folder)
}

func list(folder string) (files, folders []string, _ error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(folder, entry.Name())) // a link counts as what it leads to
		if err == nil && info.IsDir() {
			folders = append(folders, entry.Name())
		} else if err != nil || info.Mode().IsRegular() {
			files = append(files, entry.Name())
		}
	}
	return files, folders, err
}

func openAll(folder string, names []string) (files []*os.File, _ error) {
	for _, name := range names {
		file, err := os.Open(filepath.Join(folder, name))
		if err != nil {
			return files, err
		}
		files = append(files, file)
	}
	return files, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
