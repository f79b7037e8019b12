// Package robustdl learns a dictionary from samples among which some are
// outliers, and finds those outliers with the help of a graph on the samples.
//
// It follows Forero, Shafer and Harguess, "Structured Outlier Models for Robust
// Dictionary Learning", and uses that paper's numbers for equations. Here every
// matrix has one sample or one atom in each row, the transpose of the paper's.
// [Fit] solves objective (3):
//
//	minimise ½‖Y − SD − O‖² + η‖S‖₁ + λ Σₙ‖oₙ‖ + (μ/2)·tr(OᵀLO)
//	subject to ‖d‖ ≤ 1 for each atom d
//
// Y holds the samples, D the atoms, S the codes and O the outlier vectors. L is
// the graph's Laplacian. A sample is an outlier when its row of O is not zero.
//
// Without λ there is no O, which is classical learning (1). With
// [Options.NonZeros], a bound on each code's non-zeros takes the place of η and of
// the bound on the atoms.
//
// The arithmetic is float32, so values must lie within ±1e15. The same input and
// options always give the same result.
package robustdl
