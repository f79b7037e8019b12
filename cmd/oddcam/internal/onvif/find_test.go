package onvif

import (
	"context"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAMulticastGoesOutOnEveryNetwork(t *testing.T) {
	var own []net.Addr
	for _, address := range []string{"127.0.0.1", "192.0.2.7", "2001:db8::7", "198.51.100.7"} {
		own = append(own, &net.IPNet{IP: net.ParseIP(address)})
	}
	require.Equal(t, "[192.0.2.7 198.51.100.7]", fmt.Sprint(senders(net.ParseIP("239.255.255.250"), own)))
}

func TestTheAnswersOfAllNetworksAreGathered(t *testing.T) {
	probes, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer probes.Close()
	go func() {
		const answer = `<Envelope><Body><ProbeMatches><ProbeMatch><XAddrs>http://old.invalid/%s</XAddrs>` +
			`</ProbeMatch></ProbeMatches></Body></Envelope>`
		for probe := make([]byte, 4096); ; {
			_, sender, err := probes.ReadFromUDP(probe)
			if err != nil {
				return
			}
			_, _ = probes.WriteTo(fmt.Appendf(nil, answer, sender.IP), sender)
		}
	}()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	notOurs := net.IPv4(192, 0, 2, 7)
	from := []net.IP{net.IPv4(127, 0, 0, 1), notOurs, net.IPv4(127, 0, 0, 2)}
	devices, err := probeFromAll(ctx, from, probes.LocalAddr().(*net.UDPAddr))
	require.NoError(t, err)
	require.Equal(t, []string{"http://127.0.0.1/127.0.0.1", "http://127.0.0.1/127.0.0.2"}, devices)
}
