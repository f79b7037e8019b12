// Package core holds the building blocks of oddcam that learn nothing: the
// block grid, float32 matrices, proximal operators, lasso coding and block
// matching.
//
// Matrices are row-major, with one sample or one atom in each row. A type that
// owns a workspace allocates nothing once warm, and is not safe for concurrent
// use. Shapes are the caller's duty here; the packages under model check them.
package core
