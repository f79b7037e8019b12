// Package capture turns cameras, video files and folders of frames into grey frames, at the
// detector's size and rate.
//
// GoCV's VideoCapture can read every kind of source, and does unless a faster way is known. H.264,
// H.265 and JPEG go straight through the FFmpeg libraries beneath it, which give the luma plane and
// the packets as they are.
//
// Decoding runs in a child process. That is the running program itself, which must call [Serve] first thing.
//
// Without cgo, or with the build tag noopencv, the package has no decoder. Frames can then come
// from another [FrameReader].
package capture
