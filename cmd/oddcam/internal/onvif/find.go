// Package onvif finds cameras by WS-Discovery, and asks them for their streams' URLs.
package onvif

import (
	"context"
	"encoding/xml"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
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
func Find(ctx context.Context, address string, wait time.Duration) ([]string, error) {
	target, err := net.ResolveUDPAddr("udp4", address)
	if err != nil {
		return nil, err
	}
	local := new(net.UDPAddr)
	if target.IP.IsLoopback() {
		local.IP = target.IP
	}
	conn, err := net.ListenUDP("udp4", local)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	context.AfterFunc(waiting, func() { _ = conn.Close() })

	message := fmt.Appendf(nil, probe, uuid.NewString())
	for range 2 { // a datagram may be lost
		if _, err := conn.WriteToUDP(message, target); err != nil {
			return nil, err
		}
	}
	var devices []string
	for answer := make([]byte, 1<<16); len(devices) < maxDevices; {
		n, sender, err := conn.ReadFromUDP(answer)
		if err != nil {
			break
		}
		if device := deviceIn(answer[:n], sender.IP); device != "" && !slices.Contains(devices, device) {
			devices = append(devices, device)
		}
	}
	slices.Sort(devices)
	return devices, ctx.Err()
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
