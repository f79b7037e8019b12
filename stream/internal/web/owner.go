package web

import (
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"

	"github.com/prometheus/procfs"
)

// requireOwner admits whoever has the token or, if there is none, is the user that runs oddcam.
func (s *Server) requireOwner(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.options.Token == "" && userOf(r) != os.Getuid() {
			fail(w, http.StatusForbidden, "only the user that runs oddcam may set it up, unless there is a token: "+
				"set $ODDCAM_TOKEN, or token in the config file")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// userOf asks the kernel whose socket a request over loopback has come from. It returns -1 for nobody.
func userOf(r *http.Request) int {
	const established = 1
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	server, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	kernel, unmounted := procfs.NewDefaultFS()
	if err != nil || !isTCP || unmounted != nil {
		return -1
	}
	// Either may be missing, and a socket that is not found is nobody's.
	v4, _ := kernel.NetTCP()  //nolint:staticcheck // netlink would be faster, but this is seldom asked
	v6, _ := kernel.NetTCP6() //nolint:staticcheck // as above
	for _, socket := range slices.Concat(v4, v6) {
		isFromClient := socket.LocalAddr.Equal(client.Addr().AsSlice()) && socket.LocalPort == uint64(client.Port())
		isToServer := socket.RemAddr.Equal(server.IP) && socket.RemPort == uint64(server.Port)
		// The kernel calls a socket that has been closed root's.
		if isFromClient && isToServer && socket.St == established && socket.Inode != 0 {
			return int(socket.UID)
		}
	}
	return -1
}
