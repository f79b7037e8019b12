package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/oddcam/oddcam/stream/internal/fault"
)

// ErrDamaged marks a file that no oddcam could use.
var ErrDamaged = errors.New("it is damaged")

// A File is one of a camera's own.
type File struct {
	Store Store
	Name  string
	// SetAside is present once the file has been set aside, since what it held is lost.
	SetAside *fault.Tracker
}

// NewFile returns the file of a name. What says what it holds, for the log.
func NewFile(in Store, name, what string, reporter fault.Reporter) File {
	lost := fault.Kind{Began: what + " set aside", Ended: what + " saved afresh", IsLoss: true}
	return File{in, name, reporter.Track(lost)}
}

// Read gives the file to decode, if there is one. A damaged file is set aside. After any
// other failure the file stays in place, since it may be readable later, or by a newer oddcam.
func (f File) Read(ctx context.Context, decode func([]byte) error) error {
	data, err := f.Store.Read(ctx, f.Name)
	if err == nil {
		err = decode(data)
	}
	switch {
	case err == nil || errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, ErrDamaged):
		return f.MoveAside(ctx, err)
	}
	return fmt.Errorf("%s cannot be used, and is left in place: %w", f.Name, err)
}

// MoveAside keeps a file that is of no use from being replaced by the next write.
func (f File) MoveAside(ctx context.Context, cause error) error {
	aside := f.AsideName("set-aside")
	if err := f.Store.Rename(ctx, f.Name, aside); err != nil {
		return fmt.Errorf("%s cannot be used (%s), or set aside: %w", f.Name, cause.Error(), err)
	}
	f.SetAside.Report(fmt.Errorf("%w, and is now %s", cause, aside))
	return nil
}

// Write replaces what it holds.
func (f File) Write(ctx context.Context, data []byte) error {
	return f.Store.Write(ctx, f.Name, data)
}

// AsideName returns a name to keep the file under, which says why and when.
func (f File) AsideName(why string) string {
	return f.Name + "." + why + "-" + time.Now().UTC().Format("20060102T150405Z")
}

// DecodeJSON reads a file of JSON whose version must be the one given.
func DecodeJSON(text []byte, version int, into any) error {
	// The version is read alone, since a newer file's other fields may be of other types.
	var header struct{ Version int }
	err := json.Unmarshal(text, &header)
	switch {
	case err != nil:
	case header.Version > version:
		return fmt.Errorf("it has format %d, where this oddcam reads %d", header.Version, version)
	case header.Version != version:
		err = errors.New("it has no version")
	default:
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

// WriteJSON replaces it with a value.
func (f File) WriteJSON(ctx context.Context, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.Write(ctx, text)
}
