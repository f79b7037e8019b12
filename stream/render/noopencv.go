//go:build !cgo || noopencv

package render

import "errors"

func (Shot) encodeJPEG(int) ([]byte, error) {
	return nil, errors.New("this program was built without OpenCV")
}
