package capture

import (
	"bytes"
	"image"
	_ "image/jpeg" // This registers a format.
	"image/png"
	"io"
	"os"

	_ "golang.org/x/image/bmp" // So does each of these.
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/oddcam/oddcam/stream/internal/store"
)

// ReadImage decodes one image file, such as a mask, at its own size.
func ReadImage(path string) (image.Image, error) {
	header, _ := readHeader(path) // decoding reports a bad one
	if err := checkSize(header.Width, header.Height); err != nil {
		return nil, store.ErrorAt(path, err)
	}
	picture, err := decodeFile(path, image.Decode)
	if err != nil {
		return nil, store.ErrorAt(path, err)
	}
	return picture, nil
}

// WritePNG writes an image file.
func WritePNG(path string, picture image.Image) error {
	var data bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, picture); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}

func readHeader(path string) (image.Config, error) { return decodeFile(path, image.DecodeConfig) }

func decodeFile[T any](path string, decode func(io.Reader) (T, string, error)) (decoded T, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return decoded, err
	}
	defer file.Close()
	decoded, _, err = decode(file)
	return decoded, err
}
