package detect

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWitnessTempersWhatOnlyOneCueSees(t *testing.T) {
	j := &judge{witness: &judge{top: 0.25}, strengths: []float32{2, 4}}
	j.temper()
	require.InDeltaSlice(t, []float32{0.5, 1}, j.strengths, 0.01)

	j.witness.top = 9
	j.temper()
	require.InDeltaSlice(t, []float32{1.5, 3}, j.strengths, 0.01)
}

func TestAWishIsNotMetByTheUsualValueThatItsWitnessRaised(t *testing.T) {
	const usual = 0.1
	j := &judge{witness: &judge{top: 2}, strengths: []float32{0.5}}
	j.temper()
	wish := j.cited(usual)

	j.witness.top, j.strengths = 0.5, []float32{0.5}
	j.temper()
	require.InDelta(t, 0.5, j.cited(usual)/wish, 0.01)
}
