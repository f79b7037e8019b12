package scan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheSampleIsSpreadEvenlyAndBounded(t *testing.T) {
	for _, files := range []int{30, 24 * 60, 30 * 24 * 60} {
		c := new(camera)
		for i := range files {
			c.files = append(c.files, &file{length: time.Minute, start: time.Unix(int64(60*i), 0)})
		}
		pieces := c.pieces()
		learned := time.Duration(len(pieces)) * (pieces[0].until - pieces[0].from)
		require.InEpsilon(t, min(max(c.length()/learnedShare, leastLearned), mostLearned), learned, 0.02)
		require.InEpsilon(t, 30*files, pieces[len(pieces)/2].file.start.Unix(), 0.05)
	}
}
