package service

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/secrets"
)

// ended returns the last message of an event, each piece of whose evidence says what it is.
func ended(id string, at time.Time) alert.Message {
	piece := func(what string) []byte { return bytes.Repeat([]byte("<"+what+" of "+id+">"), 50) }
	m := alert.Anomaly{Camera: "gate", EventID: id, StartedAt: at, Score: 0.9}.End(at)
	m.Attached = alert.Attachments{Snapshot: piece("snapshot"), Clip: piece("clip"), Example: piece("example")}
	return m
}

// record has the camera raise some events.
func (s *site) record(ids ...string) {
	for _, id := range ids {
		natstest.Must(s.sender.Deliver(s.t.Context(), ended(id, time.Now())))
		s.archivist.see(ended(id, time.Now()))
	}
	pass(time.Second)
}

// tracesOf returns the files in a folder that have any of an event's evidence.
func tracesOf(t *testing.T, id, folder string) (paths []string) {
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); err == nil && !entry.IsDir() && bytes.Contains(data, []byte(" of "+id+">")) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func (s *site) event(id string) inbox.Event {
	return decoded[inbox.Event](s.t, s.api("GET", "events/"+id, ""))
}

func (s *site) link() string {
	return secrets.Signer{Base: s.Page(), Key: s.linkKey()}.To("e")
}

func TestDeletedMeansErasedFromTheFilesAndFromLaterBackups(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.settings.EvidenceAge = 2 * time.Minute
		s.startIdle()
		s.record("expired")
		pass(100 * time.Second)
		s.record("plain", "kept", "released", "stays")
		s.archivist.Take(ended("missed", time.Now()))
		pass(time.Minute)
		for _, id := range []string{"kept", "kept", "released", "stays", "missed"} {
			s.api("PUT", "events/"+id+"/keep", "")
		}
		s.api("DELETE", "events/released/keep", "")

		backups := t.TempDir()
		for _, id := range []string{"expired", "plain", "kept", "released", "missed"} {
			require.NotEmpty(t, tracesOf(t, id, s.settings.State), id)
			s.api("DELETE", "events/"+id, "")
			require.Empty(t, tracesOf(t, id, s.settings.State), id)
			require.NoError(t, Backup(natstest.Must(os.Create(backups+"/backup.zip")), s.settings.State))
			require.Empty(t, tracesOf(t, id, backups), id)
		}
		require.NotEmpty(t, tracesOf(t, "stays", backups))
		s.kill()
		s.startIdle()
		require.Len(t, s.events(""), 1)
		require.Contains(t, s.api("GET", "events/stays/clip", ""), "<clip of stays>")
		require.Empty(t, s.reporter.Present())
	})
}

func TestNoSinglePressDestroysTheLastCopy(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.startIdle()
		s.record("e")
		require.Equal(t, http.StatusOK, s.call("POST", s.link()+"keep", "").code)
		s.expire()
		require.Contains(t, s.call("GET", s.link(), "").body, "It is kept, with its pictures and its clip.")
		require.NotContains(t, s.call("GET", s.link(), "").body, "Stop keeping")
		require.Equal(t, http.StatusBadRequest, s.call("POST", s.link()+"keep?undo=true", "").code)

		s.api("DELETE", "events/e/keep", "")
		require.Equal(t, []any{false, time.Now().Add(inbox.Grace).UTC()}, []any{s.event("e").Kept, s.event("e").CopyUntil})
		pass(time.Minute)
		s.api("PUT", "events/e/keep", "")
		require.Contains(t, s.api("GET", "events/e/clip", ""), "<clip of e>")

		s.api("DELETE", "events/e/keep", "")
		s.stop()
		pass(inbox.Grace + time.Minute)
		s.startIdle()
		require.Equal(t, alert.Evidence{Bucket: "ODDCAM_EVIDENCE"}, s.event("e").Evidence)
		for _, r := range []reply{s.call("PUT", "/api/events/e/keep", ""), s.call("GET", "/api/events/e/export", "")} {
			require.Equal(t, http.StatusGone, r.code)
			require.Contains(t, r.body, "have expired")
		}
		require.False(t, s.event("e").Kept)
		require.NotContains(t, s.call("GET", s.link(), "").body, "Keep")
	})
}

func TestKeepAndStopKeepingDoNotCross(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.startIdle()
		s.record("e")
		s.api("PUT", "events/e/keep", "")
		s.expire()
		random := rand.New(rand.NewPCG(1, 2))
		for range 40 {
			var pressing sync.WaitGroup
			for _, i := range random.Perm(3) {
				pressing.Go(func() {
					r := s.call([]string{"PUT", "DELETE", "GET"}[i], "/api/events/e/"+[]string{"keep", "keep", "export"}[i], "")
					assert.Equal(t, http.StatusOK, r.code, r.body)
					assert.True(t, i < 2 || strings.Contains(r.body, "<clip of e>"))
				})
			}
			pressing.Wait()
			require.Contains(t, s.api("GET", "events/e/clip", ""), "<clip of e>")
		}
	})
}

func TestKeepWorksAgainOnceTheDiskHasRoom(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.startIdle()
		for _, id := range []string{"first", "later"} {
			s.record(id)
			free := natstest.FillDisk(t)
			require.Equal(t, http.StatusInternalServerError, s.call("PUT", "/api/events/"+id+"/keep", "").code)
			require.False(t, s.event(id).Kept)
			free()
			s.api("PUT", "events/"+id+"/keep", "")
			require.True(t, s.event(id).Kept)
			pass(time.Minute)
			require.Empty(t, s.reporter.Present())
		}
	})
}
