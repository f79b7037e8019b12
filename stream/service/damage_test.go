package service

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/notify"
)

var damages = []func(path string, size int64) error{
	func(path string, _ int64) error { return os.Remove(path) },
	func(path string, size int64) error { return os.Truncate(path, size/2) },
	func(path string, size int64) error { return os.WriteFile(path, make([]byte, size), 0o600) },
}

// furnish gives every store something to lose. It returns the state folder as a stop leaves it, and as a kill does.
func (s *site) furnish() (stopped, killed string) {
	s.settings.Notifiers = []notify.Notifier{{Type: notify.Webhook, URL: "https://phone.invalid", Trouble: true}}
	s.isPhoneAway.Store(true)
	defer s.isPhoneAway.Store(false)
	s.start()
	s.api("PATCH", "cameras/gate", `{"sensitivity": 0.6}`)
	s.stop()
	s.gate.Model = ""
	s.startIdle()
	s.record("old")
	s.api("PUT", "events/old/keep", "")
	s.expire()
	s.record("kept", "seen", "gone")
	s.archivist.Take(ended("missed", time.Now()))
	s.api("PUT", "events/kept/keep", "")
	s.api("PUT", "events/seen/seen", "")
	s.api("DELETE", "events/gone", "")
	pass(3 * time.Second)
	stopped = s.settings.State
	s.kill()
	return stopped, s.settings.State
}

// possessions returns what its owner has of a state folder, each by a pattern for the fault that would name its loss.
func (s *site) possessions() map[string]string {
	clip := func(id string) string { return s.call("GET", "/api/events/"+id+"/clip", "").body[:12] }
	var listed []string
	for _, e := range s.events("") {
		listed = append(listed, fmt.Sprint(e.EventID, e.Kept, e.Seen))
	}
	slices.Sort(listed)
	_, noExample := s.broker.Fetch(s.t.Context(), "ODDCAM_EVIDENCE-EXAMPLES", "gate/old/example")
	return map[string]string{
		"stored alerts|notes|kept event": fmt.Sprint(listed), "stored alerts|pictures and clips": clip("seen"),
		`kept event is lost.*\(old\)`: clip("old"), "the copy and the original stand in for each other": clip("kept"),
		"near misses": clip("missed"), "examples": fmt.Sprint(noExample), "secrets": s.linkKey(),
		"controls": fmt.Sprint(s.status().Sensitivity), "checkpoint|learned": fmt.Sprint(s.sink.States("gate")),
		"waiting notifications": fmt.Sprint(s.hasDelivered("seen")),
	}
}

func (s *site) hasDelivered(text string) bool {
	return slices.ContainsFunc(s.deliveries(), func(d delivery) bool { return strings.Contains(d.body, text) })
}

// openDamaged starts on a copy of a state folder in which one file has been damaged, and compares what is left.
func (s *site) openDamaged(state, name string, damage int, whole map[string]string) {
	about := fmt.Sprintf("%s of %s, by damage %d", name, filepath.Base(state), damage)
	s.settings.State, s.received = s.t.TempDir(), nil
	defer os.RemoveAll(s.settings.State)
	require.NoError(s.t, os.CopyFS(s.settings.State, os.DirFS(state)))
	path := filepath.Join(s.settings.State, name)
	require.NoError(s.t, damages[damage](path, natstest.Must(os.Stat(path)).Size()))
	if name == "secrets.json" && damage > 0 {
		_, err := s.open()
		require.ErrorContains(s.t, err, "secrets.json is damaged")
		return
	}
	s.start()
	defer s.stop()
	s.reader.Stalled.Store(true)
	defer s.reader.Stalled.Store(false)
	pass(5 * time.Second)
	faults := fmt.Sprint(s.reporter.Present())
	for pattern, left := range s.possessions() {
		if left != whole[pattern] {
			assert.Regexp(s.t, pattern, faults, "%s: %s has become %s", about, whole[pattern], left)
			assert.True(s.t, s.hasDelivered("has lost something"), about)
		}
	}
	s.record("new")
	require.Less(s.t, s.call("PUT", "/api/events/new/keep", "").code, 300, about)
	assert.True(s.t, s.hasDelivered("new"), about)
}

func TestWhicheverFileIsDamagedNothingIsLostOrAFaultNamesIt(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		stopped, killed := s.furnish()
		s.settings.State = t.TempDir()
		require.NoError(t, os.CopyFS(s.settings.State, os.DirFS(killed)))
		s.start()
		pass(5 * time.Second)
		whole := s.possessions()
		require.Empty(t, s.reporter.Present())
		require.Equal(t, "[kepttrue false oldtrue false seenfalse true]", whole["stored alerts|notes|kept event"])
		s.stop()

		random := rand.New(rand.NewPCG(1, 2))
		for _, state := range []string{stopped, killed} {
			require.NoError(t, fs.WalkDir(os.DirFS(state), ".", func(name string, entry fs.DirEntry, err error) error {
				chosen := random.IntN(len(damages))
				for damage := range damages {
					isChosen := damage == chosen && (state == stopped || filepath.Ext(name) == ".blk")
					if err == nil && !entry.IsDir() && (isChosen || os.Getenv("ODDCAM_SOAK") != "") {
						s.openDamaged(state, name, damage, whole)
					}
				}
				return err
			}))
		}
	})
}

func TestALossIsToldOnce(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.furnish()
		require.NoError(t, os.RemoveAll(s.files("outbox/jetstream/*/streams/ODDCAM-NOTES")[0]))
		for _, isTold := range []bool{true, false} {
			s.received = nil
			s.startIdle()
			pass(20 * time.Second)
			require.Equal(t, isTold, s.hasDelivered("notes of what was seen, kept or deleted are lost"))
			require.Equal(t, isTold, len(s.reporter.Present()) > 0)
			s.stop()
		}
	})
}

func TestARestoreIsWholeOrOfNoUse(t *testing.T) {
	state := t.TempDir()
	for _, name := range []string{restoringFile, lockFile, "half"} { // as a kill leaves it
		require.NoError(t, os.WriteFile(filepath.Join(state, name), nil, 0o600))
	}
	_, err := Open(t.Context(), Settings{State: state}, nil, nil)
	require.ErrorContains(t, err, "restore was cut short")
	require.ErrorContains(t, Backup(new(strings.Builder), state), "restore was cut short")
	require.NoError(t, Restore("testdata/backup-v1.zip", state))
	require.NoError(t, checkRestored(state))
	require.NoFileExists(t, filepath.Join(state, "half"))

	empty := natstest.Must(os.Create(filepath.Join(t.TempDir(), "empty.zip")))
	archive := zip.NewWriter(empty)
	require.NoError(t, archive.SetComment(backupMark))
	require.NoError(t, archive.Close())
	require.ErrorContains(t, Restore(empty.Name(), t.TempDir()), "has nothing in it")
}
