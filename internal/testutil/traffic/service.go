package traffic

import (
	"context"
	"io"
	"net"
	"sync/atomic"

	"capivara.dev/capivara/internal/testutil/process"
)

// Service forwards TCP as a Kubernetes Service does: a new connection goes to the current endpoint, is dropped if
// that refuses it, and stays where it is when the endpoint changes.
type Service struct {
	port     process.Port
	endpoint atomic.Int64
}

// NewService forwards to endpoint until ctx ends.
func NewService(ctx context.Context, endpoint process.Port) (*Service, error) {
	s := &Service{port: process.FreePort()}
	s.Route(endpoint)
	listener, err := net.Listen("tcp", s.port.Address())
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go s.forward(caller)
		}
	}()
	return s, nil
}

// URL is what an ExtensionConfig names.
func (s *Service) URL() string { return "https://" + s.port.Address() }

// Route sends new connections to endpoint.
func (s *Service) Route(endpoint process.Port) { s.endpoint.Store(int64(endpoint)) }

func (s *Service) forward(caller net.Conn) {
	defer caller.Close()
	backend, err := net.Dial("tcp", process.Port(s.endpoint.Load()).Address())
	if err != nil {
		return
	}
	defer backend.Close()
	go func() {
		_, _ = io.Copy(backend, caller)
		_ = backend.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(caller, backend)
}
