package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWriteClearsWhatACrashLeft(t *testing.T) {
	folder := Folder(t.TempDir())
	require.NoError(t, folder.Write(t.Context(), "models/a.model", []byte("old")))
	require.NoError(t, os.WriteFile(folder.path("models/.a.model123"), nil, 0o600))
	require.NoError(t, folder.Write(t.Context(), "models/a.model", []byte("new")))
	require.NoError(t, folder.Rename(t.Context(), "models/a.model", "models/b.model"))

	left, _ := filepath.Glob(folder.path("models/*"))
	require.Equal(t, []string{folder.path("models/b.model")}, left)
	_, err := folder.Read(t.Context(), "models/a.model")
	require.ErrorIs(t, err, fs.ErrNotExist)
}
