package detect

import (
	"compress/gzip"
	"image"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func exampleFixture(t *testing.T, name string) *Example {
	data, err := os.ReadFile("testdata/" + name + ".example")
	require.NoError(t, err)
	example := new(Example)
	require.NoError(t, example.UnmarshalBinary(data))
	return example
}

// The fixtures are of format 2: four days of the yard, and the events of the night after them.
func TestAnUpgradedCameraKeepsItsDaysAndItsMarks(t *testing.T) {
	long(t)
	t.Parallel()
	file, err := os.Open("testdata/v2-yard.model.gz")
	require.NoError(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	require.NoError(t, err)
	model, err := ReadModel(unpacked)
	require.NoError(t, err)

	causes, _ := night(t, model, nil, image.Pt(14, 4), 1)
	require.Equal(t, []Cause{UnusualScene, UnusualTime}, causes)
	marks := []*Example{exampleFixture(t, "v2-unusual_scene"), exampleFixture(t, "v2-unusual_time")}
	causes, _ = night(t, model, marks, image.Pt(14, 4), 1)
	require.Empty(t, causes)

	v := resumedYard(t, model)
	require.LessOrEqual(t, len(v.watch(24*time.Hour)), 5, "no more than from cold")
	require.Equal(t, []State{Watching}, v.states)
	require.Equal(t, []string{"motion", "coarse", "scene", "dwell", "hours"}, v.Cues())
}
