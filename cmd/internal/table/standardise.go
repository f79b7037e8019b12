package table

import "github.com/oddcam/oddcam/core"

// Standardise moves each column's median to zero, and makes the mean distance from it
// one. A constant column becomes zero.
func Standardise(samples *core.Matrix) {
	column := make([]float32, samples.Rows)
	for j := range samples.Cols {
		for n := range column {
			column[n] = samples.Row(n)[j]
		}
		median := core.Quantile(column, 0.5)
		var spread float64
		for _, x := range column {
			spread += float64(max(x-median, median-x)) / float64(len(column))
		}
		for n := range column {
			x := &samples.Row(n)[j]
			if spread > 0 {
				*x = float32(float64(*x-median) / spread)
			} else {
				*x = 0
			}
		}
	}
}
