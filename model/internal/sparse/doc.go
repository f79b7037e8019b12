// Package sparse finds sparse codes against a dictionary, by the lasso or by matching
// pursuit, and has the proximal operators that learning one needs.
//
// Matrices have one sample or one atom in each row. A coder owns its workspace, so it
// allocates nothing once warm and is not safe for concurrent use. Shapes are the caller's duty.
package sparse
