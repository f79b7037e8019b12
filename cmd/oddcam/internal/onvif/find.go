// Package onvif finds cameras by WS-Discovery, and asks them for their streams' URLs.
package onvif

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

// Multicast is where the cameras of a local network listen for a probe.
const Multicast = "239.255.255.250:3702"

const maxDevices = 1000

const probe = `<?xml version="1.0" encoding="UTF-8"?>
<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing"
 xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery" xmlns:n="http://www.onvif.org/ver10/network/wsdl">
<s:Header><a:MessageID>uuid:%s</a:MessageID><a:To>urn:schemas-xmlsoap-org:ws:2005:04:discovery</a:To>
<a:Action>http://schemas.xmlsoap.org/ws/2005/04/discovery/Probe</a:Action></s:Header>
<s:Body><d:Probe><d:Types>n:NetworkVideoTransmitter</d:Types></d:Probe></s:Body></s:Envelope>`

// Find sends a probe to a UDP address, and returns the URLs of the devices that answer within wait.
// A multicast goes out on every network of this machine.
func Find(ctx context.Context, address string, wait time.Duration) ([]string, error) {
	target, err := net.ResolveUDPAddr("udp4", address)
	if err != nil {
		return nil, err
	}
	own, err := net.InterfaceAddrs()
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	devices, err := probeFromAll(waiting, senders(target.IP, own), target)
	return devices, errors.Join(err, ctx.Err())
}

// senders returns the addresses to probe a target from. Linux sends a multicast on the network of its
// sender's address, and from none only on that of the default route.
func senders(target net.IP, own []net.Addr) (from []net.IP) {
	switch {
	case target.IsLoopback():
		return []net.IP{target}
	case !target.IsMulticast():
		return []net.IP{nil}
	}
	for _, address := range own {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && !network.IP.IsLoopback() {
			from = append(from, network.IP)
		}
	}
	return from
}

// probeFromAll fails only if no probe can be sent, since one of the networks may well be down.
func probeFromAll(ctx context.Context, senders []net.IP, target *net.UDPAddr) ([]string, error) {
	found, failures := make([][]string, len(senders)), make([]error, len(senders))
	var probing sync.WaitGroup
	for i, sender := range senders {
		probing.Go(func() { found[i], failures[i] = probeFrom(ctx, sender, target) })
	}
	probing.Wait()
	if !slices.Contains(failures, nil) {
		return nil, errors.Join(failures...)
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(found...)))), nil
}

// probeFrom gathers the URLs in the answers, until ctx ends.
func probeFrom(ctx context.Context, sender net.IP, target *net.UDPAddr) (devices []string, _ error) {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: sender})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	message := fmt.Appendf(nil, probe, uuid.NewString())
	for range 2 { // a datagram may be lost
		if _, err := conn.WriteToUDP(message, target); err != nil {
			return nil, err
		}
	}
	for answer := make([]byte, 1<<16); len(devices) < maxDevices; {
		n, from, err := conn.ReadFromUDP(answer)
		if err != nil {
			break
		}
		if device := deviceIn(answer[:n], from.IP); device != "" && !slices.Contains(devices, device) {
			devices = append(devices, device)
		}
	}
	return devices, nil
}

// deviceIn returns the URL that an answer gives, on the host that it came from. A device
// may name an address that it no longer has, and a stranger must not send a login elsewhere.
func deviceIn(answer []byte, sender net.IP) string {
	var match struct {
		Addresses string `xml:"Body>ProbeMatches>ProbeMatch>XAddrs"`
	}
	if xml.Unmarshal(answer, &match) != nil {
		return ""
	}
	for address := range strings.FieldsSeq(match.Addresses) {
		if device := onHost(address, sender.String()); strings.HasPrefix(device, "http") {
			return device
		}
	}
	return ""
}

// onHost returns a URL with another host and no login, or "" if it is not one.
func onHost(address, host string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" {
		return ""
	}
	u.User = nil
	u.Host = strings.TrimSuffix(net.JoinHostPort(host, u.Port()), ":")
	return u.String()
}
