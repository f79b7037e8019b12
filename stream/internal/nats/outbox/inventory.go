package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/store"
)

const inventoryFile, inventoryVersion, inventoryPeriod = "inventory.json", 1, 2 * time.Second

// contents says what each file or stream holds, for its owner.
var contents = map[string]string{
	"models/*.model": "what a camera had learned", "controls/*.json": "a camera's masks, zones and verdicts",
	"certificates/*.json": "a camera's known certificates", "secrets.json": "the ntfy topics and the key of links",
	"setup.json": "the cameras and notifiers that were set up on the page",

	"ODDCAM": "stored alerts", "OBJ_ODDCAM_EVIDENCE": "pictures and clips", "ODDCAM-PROOF": "proofs of watching",
	"OBJ_ODDCAM_EVIDENCE-SHELF": "near misses or kept copies", "OBJ_ODDCAM_EVIDENCE-EXAMPLES": "old events' examples",
	"ODDCAM-NOTES": "notes of what was seen, kept or deleted", "KV_ODDCAM_SESSIONS": "sign-ins",
	"KV_ODDCAM_NOTIFIERS": "waiting notifications",
}

// A stock is what a state folder held at some time.
type stock struct {
	Version int `json:"version"`
	// IsFinal says that nothing was done after that.
	IsFinal bool                   `json:"final,omitempty"`
	Files   []string               `json:"files"`
	Streams map[string]streamStock `json:"streams"`
}

type streamStock struct {
	Config   jetstream.StreamConfig `json:"config"`
	Messages uint64                 `json:"messages"`
	Last     uint64                 `json:"last"`
	// Blocks is a checksum of the names, sizes and times of its files.
	Blocks uint32 `json:"blocks"`
}

// An inventory notices what a state folder has lost, since the server would open a damaged stream as an empty one.
type inventory struct {
	state    string
	js       jetstream.JetStream
	reporter fault.Reporter

	mu async.Mutex
	stock
	// isChecked says that the streams have been compared with the stock, which may then be replaced.
	isChecked bool
	written   string
}

// readInventory reports the files that have gone. A damaged inventory has nothing to compare with.
func readInventory(state string, js jetstream.JetStream, reporter fault.Reporter) *inventory {
	v := &inventory{state: state, js: js, reporter: reporter}
	text, err := os.ReadFile(filepath.Join(state, inventoryFile))
	if err == nil {
		err = store.DecodeJSON(text, inventoryVersion, &v.stock)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		reporter.Warn("the state folder cannot be checked for losses", "file", inventoryFile, "error", err)
	}
	present := v.files()
	for _, name := range v.Files {
		for pattern, what := range contents {
			if isSuch, _ := filepath.Match(pattern, name); isSuch && !slices.Contains(present, name) {
				reporter.Lose(name+" is lost", "it had "+what)
			}
		}
	}
	return v
}

func (v *inventory) files() (names []string) {
	for _, pattern := range slices.Sorted(maps.Keys(contents)) {
		found, _ := fs.Glob(os.DirFS(v.state), pattern)
		names = append(names, found...)
	}
	return names
}

func (v *inventory) messagesOf(stream string) string {
	return filepath.Join(v.state, "outbox/jetstream/$G/streams", stream, "msgs")
}

func (v *inventory) blocksOf(stream string) uint32 {
	sum := crc32.NewIEEE()
	entries, _ := os.ReadDir(v.messagesOf(stream)) // none is a state like any other
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(info.Name()) == ".blk" {
			fmt.Fprintln(sum, info.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return sum.Sum32()
}

// open starts JetStream. The first time, it repairs what it can, and reports the rest.
func (v *inventory) open(ctx context.Context, restart func() error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.isChecked {
		return restart()
	}
	for name, before := range v.Streams {
		if v.blocksOf(name) != before.Blocks { // without its index, the server reads and checks every message
			_ = os.Remove(filepath.Join(v.messagesOf(name), "index.db"))
		}
	}
	if err := restart(); err != nil {
		return err
	}
	streams, err := v.streams(ctx)
	for name, before := range v.Streams {
		if _, isThere := streams[name]; err != nil || isThere {
			continue
		}
		// A stream that is made anew takes up the files of its former self, and after a restart its consumers.
		if _, err = v.js.CreateStream(ctx, before.Config); err == nil {
			err = restart()
		}
		if err == nil {
			streams, err = v.streams(ctx)
		}
	}
	if err == nil {
		v.reportLosses(streams)
		v.isChecked = true
	}
	return err
}

func (v *inventory) reportLosses(streams map[string]streamStock) {
	for name, before := range v.Streams {
		lost := int64(before.Last) - int64(streams[name].Last)
		// Messages also leave by their age, and objects by their removal.
		if before.Config.MaxAge == 0 && (v.IsFinal || !strings.HasPrefix(name, "OBJ_")) {
			lost = max(lost, int64(before.Messages)-int64(streams[name].Messages))
		}
		if lost = min(lost, int64(before.Messages)); lost > 0 {
			v.reporter.CountDropped("history", lost)
			v.reporter.Lose(cmp.Or(contents[name], "messages")+" are lost",
				fmt.Sprintf("%d of the %d records in %s were damaged or missing", lost, before.Messages, name))
		}
	}
}

func (v *inventory) streams(ctx context.Context) (map[string]streamStock, error) {
	ctx, cancel := context.WithTimeout(ctx, connect.RequestTimeout)
	defer cancel()
	streams, listing := map[string]streamStock{}, v.js.ListStreams(ctx)
	for info := range listing.Info() {
		if info.Config.Storage == jetstream.FileStorage {
			streams[info.Config.Name] = streamStock{Config: info.Config, Messages: info.State.Msgs, Last: info.State.LastSeq}
		}
	}
	return streams, listing.Err()
}

func (v *inventory) keepTaking(ctx context.Context) {
	for ; ctx.Err() == nil; _ = async.Sleep(ctx, inventoryPeriod) {
		v.take(ctx, nil)
	}
}

// take writes down what there is now. With a way to stop the server, that is final. A failure leaves an older stock.
func (v *inventory) take(ctx context.Context, stop func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	streams, err := v.streams(ctx)
	if stop != nil {
		stop()
	}
	if err != nil || !v.isChecked {
		return
	}
	for name, s := range streams {
		s.Blocks = v.blocksOf(name)
		streams[name] = s
	}
	text, err := json.Marshal(stock{inventoryVersion, stop != nil, v.files(), streams})
	if err == nil && string(text) != v.written && store.Folder(v.state).Write(ctx, inventoryFile, text) == nil {
		v.written = string(text)
	}
}
