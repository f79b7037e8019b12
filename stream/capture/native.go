//go:build cgo && !noopencv

package capture

// #cgo pkg-config: opencv4
// void oddcam_use_one_thread(void);
// int oddcam_grab(void *capture);
// int oddcam_retrieve(void *capture, void *picture);
import "C"

import (
	"unsafe"

	"gocv.io/x/gocv"
)

// grab and retrieve are the two halves of a read: decoding, and converting to
// BGR. GoCV 0.31 offers only both at once.
func grab(c *gocv.VideoCapture) bool { return C.oddcam_grab(native(c)) != 0 }

func retrieve(c *gocv.VideoCapture, picture *gocv.Mat) bool {
	return C.oddcam_retrieve(native(c), unsafe.Pointer(picture.Ptr())) != 0 && !picture.Empty()
}

// native returns the C++ object, a pointer to which is all that a capture holds.
func native(c *gocv.VideoCapture) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(c)) }

// useOneThread keeps OpenCV's work on the calling thread, for the whole process.
// Its thread pool costs more CPU than it saves on pictures this small, and GoCV
// 0.31 has no call for this.
func useOneThread() { C.oddcam_use_one_thread() }
