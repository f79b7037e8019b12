package fileerr

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnErrorNamesOnlyTheUsersPath(t *testing.T) {
	_, err := os.Open(t.TempDir() + "/.temporary")
	require.EqualError(t, At("gate.model", err), "gate.model: no such file or directory")
	require.ErrorIs(t, At("gate.model", err), fs.ErrNotExist)
	require.NoError(t, At("gate.model", nil))
}
