package capture

import (
	"fmt"
	"image"
	"time"

	"gocv.io/x/gocv"
)

// WriteVideo films what draw returns for each moment, as Motion JPEG. The path
// should end in .avi, and the pictures must all have one size.
func WriteVideo(path string, fps float64, length time.Duration, draw func(at time.Duration) *image.Gray) error {
	size := draw(0).Rect.Size()
	writer, err := gocv.VideoWriterFile(path, "MJPG", fps, size.X, size.Y, false)
	if err != nil {
		return err
	}
	defer writer.Close()
	if !writer.IsOpened() {
		return fmt.Errorf("%s: cannot write a video here", path)
	}
	for at := time.Duration(0); at < length; at += period(fps) {
		picture, err := gocv.ImageGrayToMatGray(draw(at))
		if err != nil {
			return err
		}
		err = writer.Write(picture)
		_ = picture.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
