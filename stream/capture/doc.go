// Package capture decodes cameras, video files and folders of frames, and delivers grey
// frames at the detector's size and rate. It also writes pictures and films of what was found.
//
// GoCV reads devices and images, and draws and encodes. Compressed video goes through the
// FFmpeg libraries beneath it, which give the luma plane and the packets as they are.
//
// Decoding and filming run in child processes, because those libraries abort on some bad
// input, and cannot be interrupted while they read. The child is the running program itself,
// which must call [Serve] first thing.
//
// Without cgo, or with the build tag noopencv, the package has no decoder or encoder.
// Frames can then come from another [FrameReader].
package capture
