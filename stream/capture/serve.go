//go:build cgo && !noopencv

package capture

import (
	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/render"
)

// Serve turns the process into a decoder or a renderer if this package or package render started
// it, and then never returns. Call it at the start of main, or of TestMain.
func Serve() {
	useOneThread()
	releaseCode()
	roles := render.Roles()
	roles[decoderRole] = serveDecoder
	child.Serve(roles)
}
