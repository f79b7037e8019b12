package capture

// #cgo pkg-config: opencv4
// #cgo LDFLAGS: -ldl
// void oddcam_use_one_thread(void);
// void oddcam_log_verbosely(void);
import "C"

// useOneThread keeps OpenCV's work on the calling thread, for the whole process.
// Its thread pool costs more CPU than it saves on pictures this small, and GoCV
// 0.31 has no call for this.
func useOneThread() { C.oddcam_use_one_thread() }

// logVerbosely makes FFmpeg print more than its errors, each line with its level.
func logVerbosely() { C.oddcam_log_verbosely() }
