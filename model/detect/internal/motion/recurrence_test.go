package motion

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
)

func TestWhatRecursAtAPlaceIsUsualThereAlone(t *testing.T) {
	r := newRecurrence(grid)
	var age time.Duration
	flagged := func(b cue.Block) bool {
		r.advance(grid, age)
		blocks := []cue.Block{b}
		r.discount(blocks, 1, 1)
		return blocks[0].Strength > 1
	}
	door := cue.Block{Cell: 100, Strength: 2, Cause: cue.UnusualPlace}
	for range 100 {
		require.True(t, flagged(door), "one occasion, however long, teaches nothing")
	}
	var news []bool
	for range 4 {
		age += 12 * time.Hour
		news = append(news, flagged(door))
	}
	require.Equal(t, []bool{true, true, false, false}, news)

	require.True(t, flagged(cue.Block{Cell: 110, Strength: 2, Cause: cue.UnusualPlace}), "elsewhere")
	require.True(t, flagged(cue.Block{Cell: 100, Strength: 2, Cause: cue.TooFast}), "in another way")
	require.True(t, flagged(cue.Block{Cell: 100, Strength: 3, Cause: cue.UnusualPlace}), "much more of it")
}
