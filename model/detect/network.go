package detect

import "image"

// A Network turns a picture into vectors that say what is at each place, better than its pixels do.
// Package network has one. Its methods are called on other goroutines.
type Network interface {
	// Name tells it from others, whose vectors mean something else. It is empty while it cannot be used.
	Name() string
	// Vectors scales a picture to the size of input, whose sides are multiples of 32. It returns up to 64
	// planes, each with a byte for every 16×16 pixels of that. Zero is 128, and the spread is about 20.
	Vectors(picture *image.Gray, input image.Point) ([]uint8, error)
}

// Use gives the detector a network from the next frame on, or with nil takes it away. Either way, it
// keeps all that it has learned.
func (d *Detector) Use(n Network) { d.network = n }
