package store

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnErrorNamesOnlyTheUsersPath(t *testing.T) {
	_, err := os.Open(t.TempDir() + "/.temporary")
	require.EqualError(t, ErrorAt("gate.model", err), "gate.model: no such file or directory")
	require.ErrorIs(t, ErrorAt("gate.model", err), fs.ErrNotExist)
	require.NoError(t, ErrorAt("gate.model", nil))
}
