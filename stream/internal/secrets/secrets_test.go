package secrets

import (
	"log/slog"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func open(t *testing.T, dir string) *Keeper {
	k, err := Open(dir, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return k
}

func TestProcessesThatShareAFolderAgree(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	a, b := open(t, dir), open(t, dir)
	require.False(t, a.Has("topic"))
	topic := a.Get("topic")
	require.Len(t, topic, 26)
	require.Equal(t, topic, b.Get("topic"))
	require.NotEqual(t, topic, open(t, t.TempDir()).Get("topic"))
	require.Equal(t, "AAAAAAAAAAAAAAAAAAAAAAAAAA", open(t, dir).Get("link key"))
}

func TestAFileThatCannotBeReadIsNotReplaced(t *testing.T) {
	k := open(t, t.TempDir())
	require.NoError(t, os.WriteFile(k.Path(), []byte(`{"version": 2}`), 0o600))
	require.NotEmpty(t, k.Get("topic"))
	_, err := Open(k.dir, nil)
	require.ErrorContains(t, err, "newer oddcam")
}
