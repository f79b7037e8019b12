package camera

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/store"
)

// errDamaged marks a file that no oddcam could use.
var errDamaged = errors.New("it is damaged")

// A file is one of a camera's own.
type file struct {
	store store.Store
	name  string
	// setAside is present once the file has been set aside, since what it held is lost.
	setAside *fault.Tracker
}

func newFile(in store.Store, name, what string, reporter fault.Reporter) file {
	return file{in, name, reporter.Track(fault.Kind{Began: what + " set aside", Ended: what + " saved afresh"})}
}

// read gives the file to decode, if there is one. A damaged file is set aside. After any
// other failure the file stays in place, since it may be readable later, or by a newer oddcam.
func (f file) read(ctx context.Context, decode func([]byte) error) error {
	data, err := f.store.Read(ctx, f.name)
	if err == nil {
		err = decode(data)
	}
	switch {
	case err == nil || errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, errDamaged):
		return f.moveAside(ctx, err)
	}
	return fmt.Errorf("%s cannot be used, and is left in place: %w", f.name, err)
}

// moveAside keeps a file that is of no use from being replaced by the next write.
func (f file) moveAside(ctx context.Context, cause error) error {
	aside := f.asideName("set-aside")
	if err := f.store.Rename(ctx, f.name, aside); err != nil {
		return fmt.Errorf("%s cannot be used (%s), or set aside: %w", f.name, cause.Error(), err)
	}
	f.setAside.Report(fmt.Errorf("%w, and is now %s", cause, aside))
	return nil
}

func (f file) write(ctx context.Context, data []byte) error {
	return f.store.Write(ctx, f.name, data)
}

// asideName returns a name to keep the file under, which says why and when.
func (f file) asideName(why string) string {
	return f.name + "." + why + "-" + time.Now().UTC().Format("20060102T150405Z")
}

// decodeJSON reads a file of JSON whose version must be the one given.
func decodeJSON(text []byte, version int, into any) error { //nolint:unparam // the formats are apart, though all are at 1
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
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return nil
}

func (f file) writeJSON(ctx context.Context, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.write(ctx, text)
}
