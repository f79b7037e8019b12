// Package rpca follows the low-dimensional subspace of a stream of vectors
// that are corrupted by large, sparse errors. It is online robust PCA with a
// truncated nuclear norm, and takes constant memory.
//
// [Tracker.Track] takes and returns gonum matrices. [Tracker.Update] and
// [Tracker.UpdatePixels] take one sample at a time, and allocate nothing.
//
// # Model
//
// A sample z has m values. It is split as z = Lr + e + noise, where the basis
// L is m×d and e is sparse. Over the samples so far, each discounted by ρ for
// every later one, the tracker minimises
//
//	Σ ½‖z − Lr − e‖² + λ₂ Σ ‖e‖₁ + λ₁‖LRᵀ‖ₛ
//
// where R stacks the coefficients r, and ‖·‖ₛ sums all singular values but the
// largest s. With s = 0 this is OR-PCA (Feng, Xu and Yan, NIPS 2013).
//
// # Updates
//
// The norm is that of Hong, Wei, Hu, Cai and He, Neurocomputing 175, 2016. The
// updates are not their published algorithm: they are derived here from their
// Lemma 2.1,
//
//	‖X‖ₛ = min ½‖L‖² + ½‖R‖² − tr(ULRᵀVᵀ)  over X = LRᵀ, UUᵀ = VVᵀ = I.
//
// The minimum is reached in the balanced frame, where LᵀL = RᵀR = Σ holds the
// singular values. There the trace cancels the penalty on the first s columns
// exactly, and leaves a ridge D = λ₁·diag(0, …, 0, 1, …, 1) on the others. So
// for each sample the tracker
//
//  1. finds the balanced frame, by factorising d×d matrices only;
//  2. repeats (LᵀΩL + D)r = LᵀΩz, with Ω = diag(min(1, λ₂/|z − Lr|));
//  3. sets e = soft(z − Lr, λ₂);
//  4. solves L⁺(ρΣ + rrᵀ + D) = ρL(Σ + D) + (z − e)rᵀ for the new basis.
//
// The last step is a rank-one change of L followed by a d×d change of frame.
// The latter is kept apart from the stored basis, so steps 3 and 4 are one
// pass of 2d multiplications for each value.
package rpca
