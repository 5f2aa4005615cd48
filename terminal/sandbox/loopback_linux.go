package sandbox

import (
	"net"
	"net/netip"
	"os"
	"strconv"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"agentls/terminal/sandbox/inside"
)

// A socket stays in the network namespace in which it was made. So the holder makes
// each, and this process then uses it like any other.

// Listen listens on a port of the shared loopback, or on any for 0.
func (s *Shared) Listen(b Box, port int) (net.Listener, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.open(b); err != nil {
		return nil, err
	}
	fd, err := s.holder.ask(inside.Socket, strconv.Itoa(unix.AF_INET))
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), "loopback")
	defer func() { _ = socket.Close() }()
	if err := unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}); err != nil {
		return nil, err
	}
	if err := unix.Listen(fd, unix.SOMAXCONN); err != nil {
		return nil, err
	}
	return net.FileListener(socket)
}

// Dial connects to a server on the shared loopback. The kernel takes an unspecified address for the loopback's.
func (s *Shared) Dial(server netip.AddrPort) (net.Conn, error) {
	family := unix.AF_INET6
	var address unix.Sockaddr = &unix.SockaddrInet6{Addr: server.Addr().As16(), Port: int(server.Port())}
	if server.Addr().Is4() {
		family = unix.AF_INET
		address = &unix.SockaddrInet4{Addr: server.Addr().As4(), Port: int(server.Port())}
	}
	fd, err := s.socket(family)
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), "loopback")
	defer func() { _ = socket.Close() }()
	if err := unix.Connect(fd, address); err != nil {
		return nil, err
	}
	return net.FileConn(socket)
}

func (s *Shared) socket(family int) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holder == nil {
		return -1, net.ErrClosed
	}
	return s.holder.ask(inside.Socket, strconv.Itoa(family))
}

// Listening returns the ports of the shared loopback that have a server.
func (s *Shared) Listening() (ports []int) {
	s.mu.Lock()
	holder := s.holder
	s.mu.Unlock()
	if holder == nil {
		return nil
	}
	proc, err := procfs.NewFS("/proc/" + strconv.Itoa(holder.pid))
	if err != nil {
		return nil
	}
	four, _ := proc.NetTCP() //nolint:staticcheck // Its successor cannot look into another namespace.
	six, _ := proc.NetTCP6() //nolint:staticcheck // The same. A kernel may lack IPv6.
	for _, socket := range append(four, six...) {
		if socket.St == unix.BPF_TCP_LISTEN {
			ports = append(ports, int(socket.LocalPort))
		}
	}
	return ports
}
