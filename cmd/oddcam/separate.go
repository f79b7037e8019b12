package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/cmd/internal/separate"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/render"
)

// partNames are those of the outputs of separate, in the order of their pictures.
var partNames = [...]string{"background", "foreground", "mask"}

func separateCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "separate CLIP", Short: "Write a recording's background, foreground and mask, by online robust PCA",
		Args: cobra.ExactArgs(1),
	}
	options, flags := separate.DefaultOptions(), command.Flags()
	out := flags.String("out", "", "write to `DIR`, in place of the clip's name with -separated")
	format := flags.String("format", "mp4", "mp4, mov, mkv, webm or avi for three videos, or png "+
		"for three folders of frames")
	fps := flags.Float64("fps", 0, "frame rate, in place of the source's own (a folder of frames has 10)")
	flags.IntVar(&options.Rank, "rank", options.Rank, "the largest dimension of the background")
	flags.IntVar(&options.Truncation, "truncation", options.Truncation,
		"how many singular values go unpenalised; 0 is plain OR-PCA")
	flags.Float64Var(&options.Forgetting, "forgetting", options.Forgetting,
		"the weight that the past keeps with each frame, up to 1")
	flags.Float64Var(&options.Threshold, "threshold", options.Threshold,
		"grey levels from the background at which a pixel is foreground")
	var separator *separate.Separator
	checkFlags(command, func() (err error) {
		separator, err = separate.New(options)
		if err == nil && *format != "png" {
			err = render.CheckFilmName("." + *format)
		}
		if err != nil {
			return err
		}
		return capture.CheckFPS(*fps)
	})

	command.RunE = work(func(ctx context.Context, args []string) (err error) {
		clips, err := capture.FindClips(args[0])
		if err != nil {
			return err
		} else if len(clips) > 1 {
			return fmt.Errorf("%s: holds %d clips: give one of them", args[0], len(clips))
		}
		w := &partsWriter{dir: cmp.Or(*out, clips[0].Name+"-separated"), format: *format, input: clips[0].Path}
		defer func() {
			if err = errors.Join(err, w.close()); err == nil {
				_, err = fmt.Printf("%s: background, foreground and mask of %d frames\n", w.dir, w.frames)
			}
		}()
		return separateClip(ctx, clips[0], *fps, separator, w)
	})
	return command
}

func separateClip(
	ctx context.Context, clip archive.Clip, fps float64, separator *separate.Separator, w *partsWriter,
) error {
	var decoder capture.Decoder
	defer decoder.Close()
	progress := newProgress("separating", 1)
	defer progress.clear()
	options := capture.Options{FPS: fps, EveryFrame: true, PicturePixels: separate.MaxPixels}
	for f, err := range decoder.Frames(ctx, capture.SourceOf(clip), options) {
		if err != nil {
			return err
		}
		if f.Picture == nil {
			logger.Warn("frame left out", "frame", f.Number, "cause", f.Damage)
			continue
		}
		parts, err := separator.Next(f.Picture)
		if err == nil {
			err = w.write(ctx, f, parts)
		}
		if err != nil {
			return err
		}
		if err := progress.observe(clip, f, nil); err != nil {
			return err
		}
	}
	return nil
}

// A partsWriter creates its outputs with the first frame, so that bad input leaves
// earlier ones as they were.
type partsWriter struct {
	dir, format, input string
	films              []*render.Film
	frames             int
}

func (w *partsWriter) write(ctx context.Context, f *capture.Frame, parts separate.Parts) error {
	w.frames++
	if w.frames == 1 {
		if err := w.open(ctx, f); err != nil {
			return err
		}
	}
	if w.films == nil {
		for i, picture := range []image.Image{parts.Background.Image(), parts.Foreground.Image(), parts.Mask} {
			err := capture.WritePNG(filepath.Join(w.dir, partNames[i], fmt.Sprintf("%06d.png", f.Number)), picture)
			if err != nil {
				return err
			}
		}
		return nil
	}
	for i, picture := range []*render.Picture{parts.Background, parts.Foreground, render.PictureOf(parts.Mask)} {
		if err := w.films[i].Add(render.Shot{Picture: picture, Time: f.Time}); err != nil {
			return err
		}
	}
	return nil
}

func (w *partsWriter) open(ctx context.Context, first *capture.Frame) error {
	for _, name := range partNames {
		path, folder := filepath.Join(w.dir, name+"."+w.format), w.dir
		if w.format == "png" {
			path = filepath.Join(w.dir, name)
			folder = path
			if entries, _ := os.ReadDir(folder); len(entries) > 0 {
				return fmt.Errorf("%s: is not empty, and old frames would mix with new", folder)
			}
		}
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		if w.format == "png" {
			continue
		}
		if err := checkOutput(path, w.input); err != nil {
			return err
		}
		film, err := render.NewFilm(context.WithoutCancel(ctx), path, first.Period)
		if err != nil {
			return err
		}
		w.films = append(w.films, film)
	}
	return nil
}

func (w *partsWriter) close() (err error) {
	for _, film := range w.films {
		err = errors.Join(err, film.Close())
	}
	return err
}
