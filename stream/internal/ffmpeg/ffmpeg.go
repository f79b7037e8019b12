//go:build cgo && !noopencv

package ffmpeg

// #cgo pkg-config: libavformat libavcodec libavutil libswscale
// #cgo CFLAGS: -O3
// #include "ffmpeg.h"
import "C"

import (
	"errors"
	"io"
	"sync"
	"unsafe"

	"github.com/oddcam/oddcam/stream/internal/packets"
)

// These failures of a server's are told apart from others.
var (
	ErrUnauthorised = errors.New("the server answered 401")
	ErrForbidden    = errors.New("the server answered 403")
	ErrNotFound     = errors.New("the server answered 404")
)

var (
	errAgain    = errors.New("more input is needed")
	errNoMemory = errors.New("out of memory")
	start       = sync.OnceFunc(func() { C.oddcam_start() })
)

// check turns a library call's result into an error.
func check(result C.int) error {
	switch result {
	case C.AVERROR_EOF:
		return io.EOF
	case -C.EAGAIN:
		return errAgain
	case C.AVERROR_HTTP_UNAUTHORIZED:
		return ErrUnauthorised
	case C.AVERROR_HTTP_FORBIDDEN:
		return ErrForbidden
	case C.AVERROR_HTTP_NOT_FOUND:
		return ErrNotFound
	}
	if result >= 0 {
		return nil
	}
	var text [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(result, &text[0], C.size_t(len(text)))
	return errors.New(C.GoString(&text[0]))
}

// cString returns a string for C, which lives until the garbage collector finds it unused.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }

// fill copies data into a packet, with the padding that decoders need.
func fill(packet *C.AVPacket, p packets.Packet) error {
	if err := check(C.av_new_packet(packet, C.int(len(p.Data)))); err != nil {
		return err
	}
	copy(unsafe.Slice((*byte)(packet.data), len(p.Data)), p.Data)
	if p.Key {
		packet.flags = C.AV_PKT_FLAG_KEY
	}
	return nil
}

// describe fills in a codec's parameters.
func describe(parameters *C.AVCodecParameters, f packets.Format) error {
	codec := C.avcodec_descriptor_get_by_name(cString(f.Codec))
	if codec == nil {
		return errors.New("its codec is not known")
	}
	parameters.codec_type, parameters.codec_id = C.AVMEDIA_TYPE_VIDEO, codec.id
	parameters.width, parameters.height = C.int(f.Size.X), C.int(f.Size.Y)
	parameters.format = C.int(C.av_get_pix_fmt(cString(f.PixelFormat)))
	if len(f.Extradata) == 0 {
		return nil
	}
	parameters.extradata = (*C.uint8_t)(C.av_mallocz(C.size_t(len(f.Extradata) + C.AV_INPUT_BUFFER_PADDING_SIZE)))
	if parameters.extradata == nil {
		return errNoMemory
	}
	parameters.extradata_size = C.int(copy(unsafe.Slice((*byte)(parameters.extradata), len(f.Extradata)), f.Extradata))
	return nil
}

// IsIntraOnly reports whether no frame of a codec refers to another.
func IsIntraOnly(codec string) bool {
	descriptor := C.avcodec_descriptor_get_by_name(cString(codec))
	return descriptor != nil && descriptor.props&C.AV_CODEC_PROP_INTRA_ONLY != 0
}

// TakeComplaint reports whether the libraries have logged an error since the last call, whoever has called them.
func TakeComplaint() bool {
	start()
	return C.oddcam_take_complaints() != 0
}
