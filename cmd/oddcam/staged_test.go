package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
)

func TestStagedObjectsAndWalkersAreCaught(t *testing.T) {
	t.Parallel()
	s, err := scenes.Open(realVideo(t, ".")).Staged(t.Context())
	require.NoError(t, err)
	t.Logf("caught %d objects and %d walkers of %d", s.Objects, s.Walkers, s.Trials)
	t.Log("missed:\n" + strings.Join(s.Missed, "\n"))
	assert.GreaterOrEqual(t, 10*s.Objects, 9*s.Trials)
	// Those within about seven blocks of any traffic are missed.
	assert.GreaterOrEqual(t, s.Walkers, 18)
}
