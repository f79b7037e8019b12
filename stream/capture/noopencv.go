//go:build !cgo || noopencv

package capture

import "errors"

var errNoOpenCV = errors.New("this program was built without OpenCV")

func serve(string) {}

func (Shot) encodeJPEG(int) ([]byte, error) { return nil, errNoOpenCV }
