//go:build !linux

package udp

import "net"

// setReceiveBuffer asks for size bytes, then for less until it is granted.
func setReceiveBuffer(s *socket, size int) int {
	for size > maxDatagram && s.conn.SetReadBuffer(size) != nil {
		size /= 2
	}
	return size
}

func unicastRival(uint16, []*socket) (rival, known bool) { return false, false }

func newKernelReader(*Receiver) reader { return nil }

func newKernelWriter(*net.UDPConn, bool) writer { return nil }
