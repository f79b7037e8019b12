package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/store"
)

const (
	stateVersion = 1
	// shelfPause is how long a shelf that has failed is left alone, since each attempt may take seconds.
	shelfPause = 15 * time.Second
)

// A state is all that a notifier remembers. It is stored as JSON.
type state struct {
	Version int `json:"version"`
	// Waiting is what has yet to be sent, oldest first. Sending names the attempt that is under
	// way, so that no other process makes one too.
	Waiting []item `json:"waiting,omitempty"`
	Sending string `json:"sending,omitempty"`
	// Done has the latest events that have been queued or held back.
	Done []string `json:"done,omitempty"`
	// Quiet has those of them that were told as small animals.
	Quiet []string `json:"quiet,omitempty"`
	// Owed has the events whose better picture is to follow.
	Owed []owed `json:"owed,omitempty"`
	// Lapses says why the filters cannot work, as it has been told.
	Lapses []string `json:"lapses,omitempty"`
	// These are by camera. Proven is nil until the proofs have first been read.
	Cooldowns map[string]cooldown `json:"cooldowns"`
	Troubles  map[string]trouble  `json:"troubles"`
	Proven    map[string]proven   `json:"proven"`
	// Greeted stands for the destination that has had its hello. It is empty in a state from before there were any.
	Greeted string `json:"greeted,omitempty"`
	// Presses are the latest that have come through ntfy.
	Presses []heardPress `json:"presses,omitempty"`
	// Lost is when the latest loss that has been told was found.
	Lost time.Time `json:"lost,omitzero"`
	// Digested is the end of the time that digests have told of.
	Digested time.Time `json:"digested,omitzero"`
}

func newState() state {
	return state{Version: stateVersion, Greeted: "nobody", Cooldowns: map[string]cooldown{},
		Troubles: map[string]trouble{}}
}

func decodeState(data []byte) (state, error) {
	s := newState()
	s.Greeted = ""
	err := store.DecodeJSON(data, stateVersion, &s)
	return s, err
}

// followedBy adds what a notifier has done while it could not read this state.
func (s state) followedBy(later state) state {
	s.Waiting, s.Done, s.Sending = append(s.Waiting, later.Waiting...), append(s.Done, later.Done...), ""
	maps.Copy(s.Troubles, later.Troubles)
	for camera, c := range later.Cooldowns {
		c.Held, c.Last = c.Held+s.Cooldowns[camera].Held, cmp.Or(c.Last, s.Cooldowns[camera].Last)
		s.Cooldowns[camera] = c
	}
	return s
}

// A Shelf stores one notifier's state, for any number of processes.
type Shelf interface {
	// Load returns the state and its revision, or nothing and 0.
	Load(context.Context) (data []byte, revision uint64, _ error)
	// Save replaces a revision. If there is a later one it returns [ErrOvertaken].
	Save(ctx context.Context, data []byte, revision uint64) (next uint64, _ error)
}

// ErrOvertaken means that another process has changed the state.
var ErrOvertaken = errors.New("another process has changed it")

// A keeper keeps a state in step with its shelf. While that fails, the state goes on in memory.
type keeper struct {
	state state
	shelf Shelf
	// stored is the state as the shelf has it at revision, or nil before it has been read.
	stored   []byte
	revision uint64
	// isAhead says that the state has changes that the shelf lacks.
	isAhead  bool
	failedAt time.Time
	failure  *fault.Tracker
	reporter fault.Reporter
}

func newKeeper(shelf Shelf, name string, reporter fault.Reporter) keeper {
	return keeper{state: newState(), shelf: shelf, reporter: reporter, failure: reporter.Track(fault.Kind{
		Began: "notifier " + name + " cannot store its state, so a restart may repeat or forget some of it",
		Ended: "notifier " + name + " stores its state again",
	})}
}

func (k *keeper) isInReach() bool { return time.Since(k.failedAt) >= shelfPause }

// change edits the latest state, and reports whether the result is stored. If another process
// comes between, edit is called again with what that has left.
func (k *keeper) change(ctx context.Context, edit func(*state)) (saved bool) {
	ctx = context.WithoutCancel(ctx) // what was sent just before a stop must be on record
	if !k.isInReach() {
		edit(&k.state)
		k.isAhead = true
		return false
	}
	for {
		err := k.load(ctx)
		edit(&k.state)
		if err == nil {
			err = k.save(ctx)
		}
		if errors.Is(err, ErrOvertaken) && !k.isAhead {
			continue
		}
		k.failure.Report(err)
		k.isAhead = err != nil
		if k.isAhead {
			k.failedAt = time.Now()
		}
		return err == nil
	}
}

func (k *keeper) load(ctx context.Context) error {
	data, revision, err := k.shelf.Load(ctx)
	if err != nil || (k.stored != nil && revision == k.revision) {
		return err
	}
	if data == nil { // it is new, or its server has lost it
		k.stored, k.revision = []byte{}, revision
		return nil
	}
	loaded, err := decodeState(data)
	switch {
	case errors.Is(err, store.ErrDamaged):
		k.reporter.Error("a notifier's stored state is damaged, and what waited in it is lost", "error", err)
	case err != nil: // it is a newer oddcam's, and stays
		return err
	case !k.isAhead:
		k.state = loaded
	case k.stored == nil: // it has run without it, as when the disk was full from the start
		k.state = loaded.followedBy(k.state)
	}
	k.stored, k.revision = data, revision
	return nil
}

func (k *keeper) save(ctx context.Context) error {
	data, err := json.Marshal(k.state)
	if err != nil || bytes.Equal(data, k.stored) {
		return err
	}
	revision, err := k.shelf.Save(ctx, data, k.revision)
	if err == nil {
		k.stored, k.revision = data, revision
	}
	return err
}
