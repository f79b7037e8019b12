package robustdl

import (
	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
)

// DefaultOptions returns options with which [Fit] finds the most outlying 5% of some samples,
// whatever their scale and offset. It flags that share however clean they are: change
// OutlierShare, or clear it and give Lambda.
//
// A sample scores by how badly the others' patterns explain it. That takes several related
// columns, of like spread: standardise columns that are in different units.
// If the samples are not fit for use, Fit says why.
func DefaultOptions(samples mat.Matrix) Options {
	o := Options{Atoms: 1, OutlierShare: 0.05, Trim: 0.2, Rounds: 1000}
	y, err := load(samples)
	if err != nil {
		return o
	}
	offset, spread := locate(y)

	// Too many atoms would explain the outliers too.
	const samplesPerAtom, mostAtoms = 15, 64
	atoms := y.Cols / 2
	if offset > spread {
		atoms = min(atoms+1, y.Cols-1) // one atom goes to the offset
	}
	o.Atoms = max(1, min(atoms, y.Rows/samplesPerAtom, mostAtoms))

	// Codes drop whatever is smaller than η. Were it to follow the samples' length, it
	// would drop all the variation of readings that lie far from zero.
	const etaPerSpread = 0.03
	if spread == 0 {
		spread = offset // most samples are the same, and with no η the objective is rounding noise
	}
	o.Eta = etaPerSpread * float64(spread)
	return o
}

// locate returns how far the samples' median lies from zero, and their median distance from
// it. It leaves them centred.
func locate(y *core.Matrix) (offset, spread float32) {
	centre, values := make([]float32, y.Cols), make([]float32, y.Rows)
	for j := range centre {
		for n := range values {
			values[n] = y.Row(n)[j]
		}
		centre[j] = core.Quantile(values, 0.5)
	}
	for n := range values {
		core.AddScaled(y.Row(n), -1, centre)
		values[n] = core.Norm(y.Row(n))
	}
	return core.Norm(centre), core.Quantile(values, 0.5)
}
