//go:build cgo && !noopencv

package capture

// #cgo pkg-config: opencv4
// void oddcam_use_one_thread(void);
// void oddcam_release_memory(void);
import "C"

import "runtime/debug"

// useOneThread keeps OpenCV's work on the calling thread, for the whole process.
// Its thread pool costs more CPU than it saves on pictures this small, and GoCV
// 0.31 has no call for this.
func useOneThread() { C.oddcam_use_one_thread() }

// releaseMemory gives back what only starting up has needed. Most is code and symbols: GoCV links all of
// OpenCV, and so some 260 libraries, of which few are ever called. What is needed comes back from the page cache.
func releaseMemory() {
	debug.FreeOSMemory()
	C.oddcam_release_memory()
}
