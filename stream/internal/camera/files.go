package camera

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/store"
)

// errDamaged marks a file that no oddcam could use.
var errDamaged = errors.New("it is damaged")

// A file is one of a camera's own, in a store that may be nil.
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
	if f.store == nil {
		return nil
	}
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
	aside := f.name + ".set-aside-" + time.Now().UTC().Format("20060102T150405Z")
	if err := f.store.Rename(ctx, f.name, aside); err != nil {
		return fmt.Errorf("%s cannot be used (%s), or set aside: %w", f.name, cause.Error(), err)
	}
	f.setAside.Report(fmt.Errorf("%w, and is now %s", cause, aside))
	return nil
}

func (f file) write(ctx context.Context, data []byte) error {
	if f.store == nil {
		return nil
	}
	return f.store.Write(ctx, f.name, data)
}
