package sim

import (
	"io"
	"maps"
	"net"
	"net/http"
	"time"
)

// port is one of a service's two ports. On loopback it has a server while it is open.
type port struct {
	address  string
	service  *Service
	traffic  bool
	server   *http.Server
	listener net.Listener
}

// Listen serves the health port at a host:port and returns the address. It closes and reopens with the script.
// With port 0 the system picks one, which another program may take while it is closed.
func (s *Service) Listen(address string) (string, error) {
	return s.listen(&port{address: address, service: s})
}

// ListenTraffic is Listen for the traffic port.
func (s *Service) ListenTraffic(address string) (string, error) {
	return s.listen(&port{address: address, service: s, traffic: true})
}

// Close closes the service's ports for good.
func (s *Service) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.ports {
		p.setOpen(false)
	}
	s.ports = nil
}

// ServeHTTP answers as the health port does.
func (s *Service) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	s.replyTo(request.URL.Path, false).ServeHTTP(w, request)
}

func (s *Service) listen(p *port) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := p.open(); err != nil {
		return "", err
	}
	p.setOpen(s.script.faultOf(p.traffic) != Closed)
	s.ports = append(s.ports, p)
	return p.address, nil
}

func (p *port) open() error {
	listener, err := net.Listen("tcp", p.address)
	if err != nil {
		return err
	}
	p.address = listener.Addr().String()
	p.listener = listener
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute}
	go func(server *http.Server) { _ = server.Serve(listener) }(p.server)
	return nil
}

// setOpen leaves the port closed if it has been taken meanwhile, and the next change tries again.
func (p *port) setOpen(open bool) {
	switch {
	case open && p.server == nil:
		_ = p.open()
	case !open && p.server != nil:
		_ = p.server.Close()
		_ = p.listener.Close() // Serve may not have taken it over yet.
		p.server = nil
	}
}

func (p *port) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	p.service.replyTo(request.URL.Path, p.traffic).ServeHTTP(w, request)
}

func (r reply) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.wait(request.Context()) != nil {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.code)
	if r.endless == nil {
		_, _ = w.Write(r.body)
		return
	}
	_, _ = io.Copy(flusher{w}, r.endless(request.Context()))
}

type flusher struct{ w http.ResponseWriter }

func (f flusher) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.w).Flush()
}
