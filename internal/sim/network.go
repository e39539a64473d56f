package sim

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"syscall"
)

// Network reaches services in memory, so it works in virtual time. An address with no service refuses connections.
type Network struct {
	mu    sync.RWMutex
	ports map[string]port
}

// NewNetwork returns an empty network.
func NewNetwork() *Network { return &Network{ports: map[string]port{}} }

// Add puts a service's health port at a host:port.
func (n *Network) Add(address string, s *Service) { n.add(port{address: address, service: s}) }

// AddTraffic puts a service's traffic port at a host:port.
func (n *Network) AddTraffic(address string, s *Service) {
	n.add(port{address: address, service: s, traffic: true})
}

// Remove frees an address.
func (n *Network) Remove(address string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.ports, address)
}

func (n *Network) add(p port) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.ports[p.address] = p
}

func (n *Network) find(address string) (port, bool) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	p, found := n.ports[address]
	return p, found
}

// RoundTrip answers a request on the caller's goroutine.
func (n *Network) RoundTrip(request *http.Request) (*http.Response, error) {
	p, found := n.find(request.URL.Host)
	if !found {
		return nil, syscall.ECONNREFUSED
	}
	r := p.service.replyTo(request.URL.Path, p.traffic)
	if err := r.wait(request.Context()); err != nil {
		return nil, err
	}
	if r.endless != nil {
		return &http.Response{StatusCode: r.code, Header: r.header, ContentLength: -1, Body: io.NopCloser(r.endless(request.Context()))}, nil
	}
	response := &memoryResponse{Response: http.Response{StatusCode: r.code, Header: r.header, ContentLength: int64(len(r.body))}}
	response.Reset(r.body)
	response.Body = response
	return &response.Response, nil
}

// memoryResponse is its own body, so that a request costs one allocation.
type memoryResponse struct {
	http.Response
	bytes.Reader
}

func (*memoryResponse) Close() error { return nil }

// DialContext shows whether a port accepts connections. The connection carries nothing.
func (n *Network) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	p, found := n.find(address)
	if !found {
		return nil, syscall.ECONNREFUSED
	}
	if fault := p.service.faultOf(p.traffic); fault == Closed || fault == Hanging {
		return nil, faultyReply(fault, 0).wait(ctx)
	}
	near, far := net.Pipe()
	return near, far.Close()
}
