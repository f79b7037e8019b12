package capture

import (
	"bufio"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"iter"
	"os/exec"
	"slices"
)

const (
	// liveOptions make OpenCV give up on a mute camera within seconds, and open a
	// healthy one quickly.
	liveOptions = "OPENCV_FFMPEG_CAPTURE_OPTIONS=rtsp_transport;tcp|timeout;5000000|fpsprobesize;0|analyzeduration;500000"
	// recordingOptions make it tell of a damaged TIFF, which it decodes regardless.
	recordingOptions = "OPENCV_LOG_LEVEL=DEBUG"
)

// pipeSize is what the decoder's pipe is asked to hold, in bytes. Each time it fills,
// both processes must be woken, which costs more than decoding a small frame.
const pipeSize = 256 << 10

// A FrameReader turns sources into frames, one source at a time. [Decoder] is the real
// one, and a test may supply its own.
type FrameReader interface {
	// Frames is as [Decoder.Frames].
	Frames(ctx context.Context, source Source, options Options) iter.Seq2[*Frame, error]
	// Close frees what the reader holds. It can still be used.
	Close()
}

// A Decoder decodes one source after another in a child process. The zero value
// is ready to use. It is not safe for concurrent use.
type Decoder struct {
	child    *exec.Cmd
	live     bool
	requests *gob.Encoder
	output   *bufio.Reader
	replies  *gob.Decoder
}

// Frames yields every frame of a source, each valid until the next. An error
// names the source, and is the last thing yielded. Cancelling ctx ends even a
// blocked read at once.
func (d *Decoder) Frames(ctx context.Context, source Source, options Options) iter.Seq2[*Frame, error] {
	return func(yield func(*Frame, error) bool) {
		if err := d.start(source.IsLive()); err != nil {
			yield(nil, fmt.Errorf("%s: start the decoder: %w", source, err))
			return
		}
		process := d.child.Process
		stop := context.AfterFunc(ctx, func() { _ = process.Kill() })
		finished, err := d.relay(source, options, yield)
		if !stop() || !finished {
			d.Close()
		}
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// relay passes on the child's frames, and reports whether it came to their end.
func (d *Decoder) relay(source Source, options Options, yield func(*Frame, error) bool) (finished bool, _ error) {
	var r reply
	var pix []uint8
	err := d.requests.Encode(request{source.location, options})
	for err == nil {
		r = reply{} // gob leaves out zero fields
		if err = d.replies.Decode(&r); err != nil {
			break
		}
		switch {
		case r.Damaged:
			return true, &DamageError{source, source.Redact(r.Failure)}
		case r.Failure != "":
			return true, fmt.Errorf("%s: %s", source, source.Redact(r.Failure))
		case r.End:
			return true, nil
		}
		pix = slices.Grow(pix[:0], r.Pixels)[:r.Pixels]
		if _, err = io.ReadFull(d.output, pix); err != nil {
			break
		}
		if r.PictureSize.X > 0 {
			r.Frame.Picture = &Picture{r.PictureSize, make([]uint8, planesSize(r.PictureSize))}
			if _, err = io.ReadFull(d.output, r.Frame.Picture.I420); err != nil {
				break
			}
		}
		r.Frame.Pix = pix
		if r.Frame.Damage != "" {
			r.Frame.Damage = source.Redact(r.Frame.Damage)
		}
		if !yield(&r.Frame, nil) {
			return false, nil
		}
	}
	return false, fmt.Errorf("%s: the decoder crashed", source)
}

// start makes sure of a child. The source goes to it through a pipe, so that no
// password shows on a command line.
func (d *Decoder) start(live bool) error {
	if d.child != nil && d.live == live {
		return nil
	}
	d.Close()
	options := recordingOptions
	if live {
		options = liveOptions
	}
	child, err := childCommand(context.Background(), decoderRole, options)
	if err != nil {
		return err
	}
	input, err := child.StdinPipe()
	if err != nil {
		return err
	}
	output, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	d.child = child
	d.live = live
	d.requests = gob.NewEncoder(input)
	d.output = bufio.NewReaderSize(output, pipeSize)
	d.replies = gob.NewDecoder(d.output)
	return nil
}

// Close ends the child process. The decoder can still be used.
func (d *Decoder) Close() {
	if d.child != nil {
		_ = d.child.Process.Kill()
		_ = d.child.Wait()
		d.child = nil
	}
}
