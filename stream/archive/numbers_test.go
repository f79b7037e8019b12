package archive

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFramesKeepTheNumbersInTheirNames(t *testing.T) {
	for names, want := range map[string][]int{
		"001.tif 002.tif 005.tif":          {1, 2, 5},
		"f2.png f3.png f4.png":             {2, 3, 4},
		"000.jpg 001.jpg 003.jpg":          {1, 2, 4},
		"c2_500.jpg c2_501.jpg c2_503.jpg": {1, 2, 4},
		"10.png 20.png 30.png":             {1, 2, 3},
		"a1.png a2.png b4.png":             {1, 2, 3},
		"1.png 3.png cover.png":            {1, 2, 3},
	} {
		require.Equal(t, want, FrameNumbers(strings.Fields(names)), names)
	}
}
