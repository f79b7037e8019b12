//go:build cgo && !noopencv

package capture

import (
	"maps"
	"time"

	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/network"
	"github.com/oddcam/oddcam/stream/render"
)

// startingTakes is about how long a process needs to load its model, or to open its source.
const startingTakes = 5 * time.Second

// Serve turns the process into a decoder, a renderer or the network if oddcam's packages started
// it, and then never returns. Call it at the start of main, or of TestMain.
func Serve() {
	useOneThread()
	time.AfterFunc(startingTakes, releaseMemory)
	roles := render.Roles()
	maps.Copy(roles, network.Roles())
	roles[decoderRole] = serveDecoder
	child.Serve(roles)
}
