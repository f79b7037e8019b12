package capture

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

const decoderRole = "decoder"

// decoderVariables take effect before a child's packages are set up, as no call could.
var decoderVariables = []string{
	"OPENCV_LOG_LEVEL=DEBUG",               // so that OpenCV tells of a damaged TIFF, which it decodes regardless
	"GOGC=25",                              // packets are the only garbage, and a small heap is collected in no time
	"GOMAXPROCS=1",                         // a second would only be woken to look for work
	"GLIBC_TUNABLES=glibc.malloc.mxfast=0", // FFmpeg's aligned blocks would have the fast bins emptied for each frame
	"MALLOC_ARENA_MAX=1",                   // the decoding goroutine would leave freed memory in each thread's
}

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
	requests *gob.Encoder
	output   *bufio.Reader
	replies  *gob.Decoder
	// grant is what the child is confined to. It is nil for a pipeline, whose elements may need anything.
	grant *grant
}

// Frames yields every frame of a source, each valid until the next. An error
// names the source, and is the last thing yielded. Cancelling ctx ends even a
// blocked read at once.
func (d *Decoder) Frames(ctx context.Context, source Source, options Options) iter.Seq2[*Frame, error] {
	return func(yield func(*Frame, error) bool) {
		if err := d.start(source); err != nil {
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
func (d *Decoder) relay(source Source, o Options, yield func(*Frame, error) bool) (finished bool, _ error) {
	asked := request{
		Location: source.location, Settings: source.settings, Grid: o.Grid, FPS: o.FPS, From: o.From, Until: o.Until,
		KeyFramesEach: o.KeyFramesEach, PicturePixels: o.PicturePixels,
		EveryFrame: o.EveryFrame, Packets: o.Packets || o.PacketsOnly, PacketsOnly: o.PacketsOnly, Wishes: o.wishes(),
		Seen: o.Seen, Measures: o.Measures,
	}
	if source.location == "" {
		return true, errors.New("no source")
	}
	if !source.IsLive() {
		asked.Stills = archive.Clip{Path: source.location}.Stills(cmp.Or(o.TimeZone, time.Local))
	}
	var in receiver
	for err := d.requests.Encode(asked); err == nil; {
		in.reply = reply{} // gob leaves out zero fields
		if d.replies.Decode(&in.reply) != nil {
			break
		}
		if in.reply.End {
			return true, in.reply.failure(source)
		}
		if in.receive(d.output) != nil {
			break
		}
		if !yield(&in.frame, nil) {
			return false, nil
		}
		if now := o.wishes(); now != asked.Wishes {
			asked.Wishes = now
			err = d.requests.Encode(request{Wishes: now})
		}
	}
	return false, fmt.Errorf("%s: the decoder crashed", source)
}

// A receiver turns one source's replies into frames.
type receiver struct {
	reply reply
	frame Frame
	ring  *packets.Ring
}

// receive reads what follows the reply, and fills in the frame.
func (in *receiver) receive(output io.Reader) error {
	r, before := &in.reply, in.frame
	in.frame = r.frame()
	in.frame.First = before.Number == 0
	in.frame.Pix = slices.Grow(before.Pix[:0], r.Pixels)[:r.Pixels]
	if _, err := io.ReadFull(output, in.frame.Pix); err != nil {
		return err
	}
	if err := readPicture(output, r.PictureSize, &in.frame.Picture); err != nil {
		return err
	}
	if err := readPicture(output, r.DetailSize, &in.frame.Detail); err != nil {
		return err
	}
	if r.Format != nil {
		in.ring = packets.NewRing(*r.Format)
	}
	if in.ring != nil && r.Shown > 0 {
		for _, p := range r.Packets {
			in.ring.Append(p)
		}
		in.frame.Packet = in.ring.Show(r.Shown, r.Time)
	}
	return nil
}

func readPicture(output io.Reader, size image.Point, into **render.Picture) error {
	if size.X == 0 {
		return nil
	}
	*into = render.NewPicture(size)
	_, err := io.ReadFull(output, (*into).I420)
	return err
}

// failure returns the error that an ending reply stands for, or nil.
func (r *reply) failure(source Source) error {
	switch {
	case r.Damaged:
		return &DamageError{source, r.Failure}
	case r.WrongLogin:
		return fmt.Errorf("%s: %w%s", source, ErrWrongLogin, strings.TrimPrefix(r.Failure, ErrWrongLogin.Error()))
	case r.Failure != "":
		return fmt.Errorf("%s: %s", source, source.Redact(r.Failure))
	}
	return nil
}

// start makes sure of a child that can reach a source. That goes to it through a pipe, so that no
// password shows on a command line.
func (d *Decoder) start(source Source) error {
	reach := source.reach()
	if d.child != nil && source.IsPipeline() == (d.grant == nil) && (d.grant == nil || d.grant.covers(reach)) {
		return nil
	}
	d.Close()
	command, err := child.Command(context.Background(), decoderRole, decoderVariables...)
	if err != nil {
		return err
	}
	input, output, err := child.Start(command)
	if err != nil {
		return err
	}
	d.child = command
	d.requests = gob.NewEncoder(input)
	d.output = bufio.NewReaderSize(output, pipeSize/8)
	d.replies = gob.NewDecoder(d.output)
	switch {
	case source.IsPipeline():
		d.grant = nil
		return nil
	case !source.IsLive():
		reach = widen(reach, d.grant != nil)
	}
	d.grant = newGrant(reach)
	return d.requests.Encode(request{Confine: &d.grant.Reach})
}

// Close ends the child process. The decoder can still be used.
func (d *Decoder) Close() {
	if d.child != nil {
		_ = d.child.Process.Kill()
		_ = d.child.Wait()
		d.child = nil
	}
}
