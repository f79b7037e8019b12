//go:build !cgo || noopencv

package capture

import "github.com/oddcam/oddcam/stream/internal/child"

// Serve does nothing in a program without OpenCV, which can start no decoder.
func Serve() { child.Serve(nil) }
