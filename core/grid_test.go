package core_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
)

func TestFitGrid(t *testing.T) {
	for size, want := range map[image.Point]core.Grid{
		{360, 240}: {Cols: 45, Rows: 30}, {238, 158}: {Cols: 45, Rows: 30},
		{1920, 1080}: {Cols: 48, Rows: 28}, {1080, 1920}: {Cols: 28, Rows: 49},
		{1, 1}: {Cols: 36, Rows: 37}, {9000, 1}: {Cols: 450, Rows: 3}, {1, 9000}: {Cols: 3, Rows: 450},
	} {
		require.Equal(t, want, core.FitGrid(size, 86400), size)
	}
}
