package udp

import "net"

// Ports returns the source ports of the sockets that the Sender has opened, by
// which it can know its own datagrams.
func (s *Sender) Ports() []uint16 {
	var ports []uint16
	for _, conn := range []*net.UDPConn{s.v4.conn, s.v6.conn} {
		if conn != nil {
			ports = append(ports, conn.LocalAddr().(*net.UDPAddr).AddrPort().Port())
		}
	}
	return ports
}
