// Package detect learns what is usual in the view of a fixed camera, and finds
// what is not. It has no clock, network or camera: a program feeds a [Detector]
// grey frames, and gets back scores and events.
//
// Each frame passes through these stages, one to a file:
//
//	health      is the picture covered, frozen, corrupt, or of another view?
//	steady      undo camera shake
//	foreground  subtract the background that package rpca tracks
//	motion      measure the velocity of each moving block
//	stays       time whatever has come and remains
//	describe    turn the motion round each block into a vector
//	score       code the vectors, and take the outlier step on the block graph
//	events      group the flagged blocks over time
//
// Beside them a learner keeps a bounded sample of the measurements, and refits
// the dictionary and the threshold to it on another goroutine.
package detect
