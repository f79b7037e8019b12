package store

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASweepTakesOnlyWhatNobodyHolds(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	held, err := NewScratch()
	require.NoError(t, err)
	defer held.Remove()
	left, err := NewScratch()
	require.NoError(t, err)
	require.NoError(t, left.lock.Close()) // as the kernel does for a process that is killed

	Sweep()
	require.DirExists(t, held.Path)
	require.NoDirExists(t, left.Path)
}
