//go:build cgo && !noopencv

package ffmpeg

// #include "ffmpeg.h"
import "C"

import (
	"errors"
	"image"
	"io"
	"math"
	"strings"
	"time"
	"unsafe"

	"github.com/oddcam/oddcam/stream/internal/packets"
)

// ErrBrokenOff means that an input ended where it should not have.
var ErrBrokenOff = errors.New("the data ends too soon, or makes no sense")

// An Input reads the video packets of a file or a URL. Nothing interrupts it, so it belongs
// in a process that can be killed.
type Input struct {
	Format packets.Format
	// Container is FFmpeg's name for the kind of input.
	Container string
	// FPS and Frames are what the input claims, or 0.
	FPS    float64
	Frames int
	// Counted says that Frames is a count, and not worked out from the length.
	Counted bool
	// Start is the first time stamp. Created is when a file says that it was made, or zero.
	Start   time.Duration
	Created time.Time

	context *C.AVFormatContext
	stream  *C.AVStream
	packet  *C.AVPacket
	// ahead holds what has been read and not yet returned: after a seek, or to check a time stamp.
	ahead []reading
}

type reading struct {
	packet packets.Packet
	err    error
}

// Open opens an input with FFmpeg's options. Container may name its kind. Live keeps it from
// reading ahead to learn more than the codec.
func Open(location, container string, options map[string]string, live bool) (*Input, error) {
	start()
	var dictionary *C.AVDictionary
	defer func() { C.av_dict_free(&dictionary) }()
	for key, value := range options {
		C.av_dict_set(&dictionary, cString(key), cString(value), 0)
	}
	var context *C.AVFormatContext
	err := check(C.avformat_open_input(&context, cString(location),
		C.av_find_input_format(cString(container)), &dictionary))
	if err != nil {
		return nil, err
	}
	in := &Input{Container: C.GoString(context.iformat.name), context: context, packet: C.av_packet_alloc()}
	if !live || in.findVideo() == nil {
		C.avformat_find_stream_info(context, nil) // a failure shows as no video, or no frames
	}
	in.stream = in.findVideo()
	if in.stream == nil {
		in.Close()
		return nil, errors.New("it has no video")
	}
	in.describe()
	C.oddcam_take_complaints()
	return in, nil
}

func (in *Input) streams() []*C.AVStream {
	return unsafe.Slice(in.context.streams, in.context.nb_streams)
}

func (in *Input) findVideo() *C.AVStream {
	for _, stream := range in.streams() {
		p := stream.codecpar
		if p.codec_type == C.AVMEDIA_TYPE_VIDEO && p.codec_id != C.AV_CODEC_ID_NONE &&
			stream.disposition&C.AV_DISPOSITION_ATTACHED_PIC == 0 {
			return stream
		}
	}
	return nil
}

func (in *Input) describe() {
	for _, other := range in.streams() {
		if other != in.stream {
			other.discard = C.AVDISCARD_ALL
		}
	}
	p := in.stream.codecpar
	in.Format = packets.Format{
		Codec: C.GoString(C.avcodec_get_name(p.codec_id)), PixelFormat: C.GoString(C.av_get_pix_fmt_name(int32(p.format))),
		Extradata: C.GoBytes(unsafe.Pointer(p.extradata), p.extradata_size), Size: image.Pt(int(p.width), int(p.height)),
	}
	if matrix := C.oddcam_display_matrix(in.stream); matrix != nil {
		anticlockwise := float64(C.av_display_rotation_get(matrix))
		in.Format.Turns = -int(math.Round(anticlockwise/90)) & 3
	}

	if in.stream.start_time != math.MinInt64 {
		in.Start = in.timeOf(in.stream.start_time)
	}
	if entry := C.av_dict_get(in.context.metadata, cString("creation_time"), nil, 0); entry != nil {
		in.Created, _ = time.Parse(time.RFC3339, C.GoString(entry.value))
	}

	rate := in.stream.avg_frame_rate
	if rate.num == 0 {
		rate = in.stream.r_frame_rate
	}
	if rate.den > 0 {
		in.FPS = float64(rate.num) / float64(rate.den)
	}
	in.Frames, in.Counted = int(in.stream.nb_frames), in.stream.nb_frames > 0
	if in.Frames == 0 && in.context.duration > 0 {
		in.Frames = int(math.Round(in.FPS * float64(in.context.duration) / C.AV_TIME_BASE))
	}
}

// Read returns the next packet, with its time stamp if it has one. A sound end is [io.EOF].
func (in *Input) Read() (packets.Packet, error) {
	p, err := in.next()
	if p.Timed && in.Container == "mpeg" {
		// Where a frame's start code straddles two packs of a program stream, FFmpeg gives its stamp
		// to the frame before it too.
		following, err := in.next()
		in.putBack(following, err)
		p.Timed = !following.Timed || following.Time != p.Time
	}
	return p, err
}

func (in *Input) putBack(p packets.Packet, err error) { in.ahead = append(in.ahead, reading{p, err}) }

func (in *Input) next() (packets.Packet, error) {
	if last := len(in.ahead) - 1; last >= 0 {
		r := in.ahead[last]
		in.ahead = in.ahead[:last]
		return r.packet, r.err
	}
	for {
		C.av_packet_unref(in.packet)
		C.oddcam_take_complaints()
		err := check(C.av_read_frame(in.context, in.packet))
		complained := C.oddcam_take_complaints() != 0
		switch {
		case errors.Is(err, errAgain):
			continue
		case errors.Is(err, io.EOF) && complained:
			return packets.Packet{}, ErrBrokenOff
		case err != nil:
			return packets.Packet{}, err
		case in.packet.stream_index != in.stream.index || in.packet.size == 0:
			continue
		}
		p := packets.Packet{
			Data: C.GoBytes(unsafe.Pointer(in.packet.data), in.packet.size),
			Key:  in.packet.flags&C.AV_PKT_FLAG_KEY != 0, Corrupt: in.packet.flags&C.AV_PKT_FLAG_CORRUPT != 0,
		}
		stamp := in.packet.pts
		if stamp == math.MinInt64 && in.stream.codecpar.video_delay == 0 { // frames are shown as they are decoded
			stamp = in.packet.dts
		}
		if stamp != math.MinInt64 {
			p.Time, p.Timed = in.timeOf(stamp), true
		}
		return p, nil
	}
}

var microsecond = C.AVRational{1, C.AV_TIME_BASE}

func (in *Input) timeOf(stamp C.int64_t) time.Duration {
	return time.Duration(C.av_rescale_q(stamp, in.stream.time_base, microsecond)) * time.Microsecond
}

// MoveTo moves to a key frame at or before a time from the start.
//
// In MPEG-TS and MPEG-PS FFmpeg lands on any packet, so this goes back further and further until
// the next key frame is early enough.
func (in *Input) MoveTo(to time.Duration) error {
	for back := time.Duration(0); ; back = 2*back + time.Second {
		stamp := C.av_rescale_q(C.int64_t((in.Start + to - back).Microseconds()), microsecond, in.stream.time_base)
		flags, isStart := C.int(C.AVSEEK_FLAG_BACKWARD), back > to
		if isStart && strings.HasPrefix(in.Container, "mpeg") {
			stamp, flags = 0, C.AVSEEK_FLAG_BYTE
		}
		if err := check(C.av_seek_frame(in.context, in.stream.index, stamp, flags)); err != nil {
			return err
		}
		in.ahead = nil
		key, err := in.readKey()
		if err == nil && (key.Time <= in.Start+to || isStart) {
			in.putBack(key, nil)
			return nil
		} else if isStart {
			return err
		}
	}
}

// readKey returns the next key frame that has a time stamp, or in a container with none the next of any.
func (in *Input) readKey() (packets.Packet, error) {
	for {
		p, err := in.Read()
		if !p.Timed && in.packet.dts != math.MinInt64 && !strings.HasPrefix(in.Container, "mpeg") {
			p.Time, p.Timed = in.timeOf(in.packet.dts), true
		}
		if err != nil || (p.Key && p.Timed) {
			return p, err
		}
	}
}

// Hidden reports whether the last packet only serves to decode others, as after an edit.
func (in *Input) Hidden() bool { return in.packet.flags&C.AV_PKT_FLAG_DISCARD != 0 }

// Close frees the input.
func (in *Input) Close() {
	context, packet := in.context, in.packet
	C.av_packet_free(&packet)
	C.avformat_close_input(&context)
}
