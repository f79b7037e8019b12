// Package robustdl learns a dictionary from samples among which some are
// outliers, and finds those outliers with the help of a graph on the samples.
//
// It solves objective (3) of Forero, Shafer and Harguess, "Structured Outlier
// Models for Robust Dictionary Learning". Here every matrix has one sample or
// one atom in each row, the transpose of the paper's:
//
//	minimise ½‖Y − SD − O‖² + η‖S‖₁ + λ Σₙ‖oₙ‖ + (μ/2)·tr(OᵀLO)
//	subject to ‖d‖ ≤ 1 for each atom d
//
// Y holds the samples, D the atoms, S the codes and O the outlier vectors. L is
// the graph's Laplacian. A sample is an outlier when its row of O is not zero.
package robustdl
