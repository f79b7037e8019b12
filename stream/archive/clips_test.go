package archive

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFind(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{
		"clip10.MP4", "clip2/10.TIF", "clip2/2.tif", "clip2/._2.tif", "clip2/2.tif~", "clip2_gt/1.bmp", "Clip3.avi",
		".hidden.mp4", "clip4.mp4~", "labels.csv", "UCSD.m", "poster.png", "notes/readme.txt",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	tree, err := Walk(dir, filepath.Join(dir, "clip2")+"/")
	clips := tree.Clips
	require.NoError(t, err)
	var names []string
	for _, clip := range clips {
		names = append(names, clip.Name)
	}
	require.Equal(t, []string{"clip2", "Clip3", "clip10", "clip2"}, names)

	frames, err := ListImages(clips[0].Path)
	require.NoError(t, err)
	require.Equal(t, []string{filepath.Join(dir, "clip2/2.tif"), filepath.Join(dir, "clip2/10.TIF")}, frames)
}
