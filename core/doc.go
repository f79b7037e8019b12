// Package core holds what all of oddcam's packages share. A program needs only [Grid],
// the division of a frame into blocks, and [FitGrid].
//
// The float32 [Matrix] and the functions on vectors serve oddcam's own packages, and
// may change in any release. Matrices are row-major, with one sample or one atom in each
// row. Shapes are the caller's duty here; the packages under model check them.
package core
