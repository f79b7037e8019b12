package scratch

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASweepTakesOnlyWhatNobodyHolds(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	held, err := New()
	require.NoError(t, err)
	defer held.Remove()
	left, err := New()
	require.NoError(t, err)
	require.NoError(t, left.lock.Close()) // as the kernel does for a process that is killed

	Sweep()
	require.DirExists(t, held.Path)
	require.NoDirExists(t, left.Path)
}
