//go:build unix && !linux

package udp

import "net/netip"

func prepareSocket(int, netip.AddrPort, sharing) error { return nil }
