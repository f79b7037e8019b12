//go:build cgo && !noopencv

package ffmpeg

// #include "ffmpeg.h"
import "C"

import (
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/oddcam/oddcam/stream/internal/packets"
)

// pixelsPerThread is about what one core decodes at a camera's rate. The count of threads
// follows the picture and not the host, since each holds frames and adds delay.
const (
	pixelsPerThread = 4_200_000
	mostThreads     = 4
)

// DecoderOptions configure a decoder.
type DecoderOptions struct {
	// Hardware, if not empty, is FFmpeg's name for a kind of device, such as vaapi, or the
	// suffix of its decoders, such as v4l2m2m.
	Hardware string
	// MaxPixels is the size of the largest frame that is decoded, or 0 for any.
	MaxPixels int
}

// A Decoder decodes one stream. It is not safe for concurrent use.
type Decoder struct {
	context *C.AVCodecContext
	packet  *C.AVPacket
	frame   *Frame
	// transferred holds a frame that hardware has decoded.
	transferred *C.AVFrame
}

// NewDecoder returns a decoder for some packets. Input, if not nil, is where they come from,
// which knows more of an unusual codec than a format does.
func NewDecoder(f packets.Format, in *Input, o DecoderOptions) (*Decoder, error) {
	start()
	d := &Decoder{
		context: C.avcodec_alloc_context3(nil), packet: C.av_packet_alloc(), frame: newFrame(f.Turns),
		transferred: C.av_frame_alloc(),
	}
	if err := d.open(f, in, o); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Decoder) open(f packets.Format, in *Input, o DecoderOptions) error {
	parameters := C.avcodec_parameters_alloc()
	defer func() { C.avcodec_parameters_free(&parameters) }()
	var err error
	if in != nil {
		err = check(C.avcodec_parameters_copy(parameters, in.stream.codecpar))
	} else {
		err = describe(parameters, f)
	}
	if err == nil {
		err = check(C.avcodec_parameters_to_context(d.context, parameters))
	}
	if err != nil {
		return err
	}
	d.context.thread_count = 1
	if !IsIntraOnly(f.Codec) { // callers count on such a frame coming straight from its packet
		d.context.thread_count = C.int(min(1+f.Size.X*f.Size.Y/pixelsPerThread, mostThreads))
	}
	if o.MaxPixels > 0 {
		d.context.max_pixels = C.int64_t(o.MaxPixels)
	}

	codec := C.avcodec_find_decoder(parameters.codec_id)
	if o.Hardware != "" {
		codec, err = d.useHardware(codec, f.Codec, o.Hardware)
		if err != nil {
			return fmt.Errorf("hardware decoding by %s: %w", o.Hardware, err)
		}
	}
	if codec == nil {
		return fmt.Errorf("there is no decoder for %s", f.Codec)
	}
	return check(C.avcodec_open2(d.context, codec, nil))
}

func (d *Decoder) useHardware(usual *C.AVCodec, codec, hardware string) (*C.AVCodec, error) {
	kind := C.av_hwdevice_find_type_by_name(cString(hardware))
	if kind != C.AV_HWDEVICE_TYPE_NONE {
		return usual, check(C.av_hwdevice_ctx_create(&d.context.hw_device_ctx, kind, nil, nil, 0))
	}
	if special := C.avcodec_find_decoder_by_name(cString(codec + "_" + hardware)); special != nil {
		return special, nil
	}
	return nil, fmt.Errorf("this FFmpeg has none for %s", codec)
}

// SkipLoopFilter leaves out the smoothing of block edges, which is a quarter of the work.
func (d *Decoder) SkipLoopFilter() { d.context.skip_loop_filter = C.AVDISCARD_ALL }

// Send decodes a packet, once Receive has returned every frame. Hidden says that its frame
// is not to be shown. An error is about this packet alone.
func (d *Decoder) Send(p packets.Packet, hidden bool) error {
	defer C.av_packet_unref(d.packet)
	if err := fill(d.packet, p); err != nil {
		return err
	}
	if hidden {
		d.packet.flags |= C.AV_PKT_FLAG_DISCARD
	}
	d.packet.pts = C.int64_t(p.Serial) // the decoder hands it on to the packet's frame
	C.oddcam_take_complaints()
	err := check(C.avcodec_send_packet(d.context, d.packet))
	if err == nil && C.oddcam_take_complaints()&C.ODDCAM_SPOILT_PICTURE != 0 {
		return errors.New("a frame or a part of one is missing")
	}
	return err
}

// Flush says that no more packets will come.
func (d *Decoder) Flush() { C.avcodec_send_packet(d.context, nil) }

// Receive returns the next frame, which is valid until the next call, or nil if there is none yet.
func (d *Decoder) Receive() (*Frame, error) {
	raw := d.frame.raw
	err := check(C.avcodec_receive_frame(d.context, raw))
	if errors.Is(err, errAgain) || errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	d.frame.Serial = int64(raw.pts)
	d.frame.Size = image.Pt(int(raw.width), int(raw.height))
	d.frame.Damaged = raw.decode_error_flags != 0 || raw.flags&C.AV_FRAME_FLAG_CORRUPT != 0
	if raw.hw_frames_ctx != nil {
		err = check(C.av_hwframe_transfer_data(d.transferred, raw, 0))
		d.transferred.color_range = raw.color_range
		C.av_frame_unref(raw)
		C.av_frame_move_ref(raw, d.transferred)
	}
	return d.frame, err
}

// Close frees the decoder.
func (d *Decoder) Close() {
	context, packet := d.context, d.packet
	transferred := d.transferred
	C.avcodec_free_context(&context)
	C.av_packet_free(&packet)
	C.av_frame_free(&transferred)
	d.frame.free()
}

// Decode decodes an excerpt in full, and calls see with each frame in the order of showing, until that returns false.
func Decode(e *packets.Excerpt, see func(*Frame) bool) error {
	d, err := NewDecoder(e.Format, nil, DecoderOptions{})
	if err != nil {
		return err
	}
	defer d.Close()
	for i := 0; i <= len(e.Packets); i++ {
		if i < len(e.Packets) {
			_ = d.Send(e.Packets[i], false) // a damaged picture is still evidence
		} else {
			d.Flush()
		}
		for f, _ := d.Receive(); f != nil; f, _ = d.Receive() {
			if !see(f) {
				return nil
			}
		}
	}
	return nil
}
