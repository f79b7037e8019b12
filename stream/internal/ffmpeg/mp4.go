//go:build cgo && !noopencv

package ffmpeg

// #include "ffmpeg.h"
import "C"

import (
	"time"
	"unsafe"

	"github.com/oddcam/oddcam/stream/internal/packets"
)

// appleHEVC is the tag "hvc1", without which Safari plays no H.265.
const appleHEVC = 'h' | 'v'<<8 | 'c'<<16 | '1'<<24

// CopyToMP4 returns an excerpt's packets as an MP4 file, with no encoding.
func CopyToMP4(e *packets.Excerpt) ([]byte, error) {
	start()
	var context *C.AVFormatContext
	if err := check(C.avformat_alloc_output_context2(&context, nil, cString("mp4"), nil)); err != nil {
		return nil, err
	}
	defer C.avformat_free_context(context)
	if err := check(C.avio_open_dyn_buf(&context.pb)); err != nil {
		return nil, err
	}
	err := writeMP4(context, e)
	var file *C.uint8_t
	size := C.avio_close_dyn_buf(context.pb, &file)
	defer C.av_free(unsafe.Pointer(file))
	if err != nil {
		return nil, err
	}
	return C.GoBytes(unsafe.Pointer(file), size), nil
}

func writeMP4(context *C.AVFormatContext, e *packets.Excerpt) error {
	stream := C.avformat_new_stream(context, nil)
	if stream == nil {
		return errNoMemory
	}
	if err := describe(stream.codecpar, e.Format); err != nil {
		return err
	}
	if e.Format.Codec == "hevc" {
		stream.codecpar.codec_tag = appleHEVC
	}
	if e.Format.Turns != 0 {
		matrix := C.oddcam_new_display_matrix(stream)
		if matrix == nil {
			return errNoMemory
		}
		C.av_display_rotation_set(matrix, C.double(90*e.Format.Turns))
	}
	stream.time_base = C.AVRational{1, 90_000}
	if err := check(C.avformat_write_header(context, nil)); err != nil {
		return err
	}

	ticks := func(d time.Duration) C.int64_t {
		return C.av_rescale_q(C.int64_t(d.Microseconds()), C.AVRational{1, C.AV_TIME_BASE}, stream.time_base)
	}
	packet := C.av_packet_alloc()
	defer func() { C.av_packet_free(&packet) }()
	shown, decoded := e.Stamps()
	for i, p := range e.Packets {
		C.av_packet_unref(packet)
		if err := fill(packet, p); err != nil {
			return err
		}
		packet.pts, packet.dts = ticks(shown[i]), ticks(decoded[i])
		packet.duration = ticks(decoded[i] - decoded[max(0, i-1)]) // only the last one's counts
		if err := check(C.av_write_frame(context, packet)); err != nil {
			return err
		}
	}
	return check(C.av_write_trailer(context))
}
