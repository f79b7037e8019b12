// Package capture decodes cameras, video files and folders of frames with GoCV,
// and delivers grey frames at the detector's size and rate. It also writes
// pictures and films of what was found.
//
// Decoding and filming run in child processes, because OpenCV aborts on some bad input,
// cannot be interrupted while it reads, and makes one source wait for another.
// The child is the running program itself, which must call [Serve] first thing.
//
// Without cgo, or with the build tag noopencv, the package has no decoder or encoder.
// Frames can then come from another [FrameReader].
package capture
