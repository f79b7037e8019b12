package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
	"github.com/oddcam/oddcam/model/detect"
)

func stillsOf(t *testing.T, name string) scenes.Stills {
	s, err := scenes.Open(realVideo(t, ".")).Stills(t.Context(), name)
	require.NoError(t, err)
	return s
}

func TestTheRiver(t *testing.T) {
	t.Parallel()
	s := stillsOf(t, "river")
	assert.GreaterOrEqual(t, s.AUC, 0.95)
	assert.GreaterOrEqual(t, s.Caught, 6)
	assert.LessOrEqual(t, s.FalseADay, 1.8)
	assert.LessOrEqual(t, s.OrdinaryInEvents, 0.06)
}

func TestABuildingSiteAndARainyNightRaiseLittle(t *testing.T) {
	t.Parallel()
	assert.LessOrEqual(t, stillsOf(t, "site").EventsADay, 3.0)
	drizzle := stillsOf(t, "drizzle")
	assert.LessOrEqual(t, len(drizzle.Events), 2)
	assert.Zero(t, drizzle.Entered[detect.Moved])
}

func TestTheEndOfAShortWarmUpRaisesNothing(t *testing.T) {
	t.Parallel()
	crowds, err := scenes.Open(realVideo(t, ".")).Cold(t.Context(), "umn-more", 10*time.Second)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2, 0}, []int{len(crowds.Events), crowds.Caught, crowds.Early})
}

func TestChangedFindsWhatIsPaintedOutdoors(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"river", "site"} {
		c, err := scenes.Open(realVideo(t, ".")).Changes(t.Context(), name, 40, 2)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, 10*c.Found, 9*c.Painted, name)
	}
}
