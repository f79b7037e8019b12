package archive

import (
	"path/filepath"
	"regexp"
	"strconv"
)

var numberedName = regexp.MustCompile(`^(.*?)(\d+)\D*$`)

// FrameNumbers returns the number of each of a folder's frames, from 1. They keep the
// numbers in their names, so that labels and masks still fit where some are missing. Names
// that leave out more than they have are times or the like, and those frames are counted.
func FrameNumbers(paths []string) []int {
	if named := namedNumbers(paths); named != nil {
		return named
	}
	return CountFrames(paths)
}

// CountFrames numbers some frames from 1, whatever their names.
func CountFrames(paths []string) []int {
	counted := make([]int, len(paths))
	for i := range counted {
		counted[i] = i + 1
	}
	return counted
}

// namedNumbers returns nil unless the names number the frames.
func namedNumbers(paths []string) []int {
	named := make([]int, 0, len(paths))
	var stem string
	for i, path := range paths {
		parts := numberedName.FindStringSubmatch(filepath.Base(path[:len(path)-len(filepath.Ext(path))]))
		if parts == nil || (i > 0 && parts[1] != stem) {
			continue
		}
		stem = parts[1]
		n, err := strconv.Atoi(parts[2])
		if err == nil && (len(named) == 0 || n > named[len(named)-1]) {
			named = append(named, n)
		}
	}
	if len(named) < len(paths) || len(paths) == 0 {
		return nil
	}
	first, last, most := named[0], named[len(named)-1], 2*len(paths)
	if last-first >= most-1 {
		return nil
	}
	if first == 0 || last > most {
		for i := range named {
			named[i] -= first - 1
		}
	}
	return named
}
