// Package ffmpeg calls the FFmpeg libraries that OpenCV links, for what its VideoCapture
// cannot give: the luma plane as it is decoded, a source's own packets, a decoder's flags
// and settings, and errors with a cause. It builds against FFmpeg 4 to 7.
//
// Nothing that the libraries log is passed on, since it may hold a password.
package ffmpeg
