package probe

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"
)

const (
	maxHeaderBytes = 64 << 10
	// cancelCheck is how often a request that waits looks whether it is still wanted. That costs less than to be told.
	cancelCheck = 500 * time.Millisecond
)

var (
	// errNotHTTP stands in for the parser's errors, which quote what the server sent.
	errNotHTTP = errors.New("the answer is not HTTP, or its header is over 64 KiB")
	errBadHost = errors.New("the Host header is not valid")
)

// connection carries one request at a time.
type connection struct {
	origin origin
	// stream is the socket, or TLS or a tunnel on it.
	socket, stream net.Conn
	// machine names the server's, unless only a proxy knows that.
	machine string
	// forwarder is the HTTP proxy at the other end, if it takes each request and passes it on.
	forwarder *url.URL
	// http2 is nil for HTTP/1.1.
	http2   *http.ClientConn
	expires time.Time
}

func (c *connection) close() {
	if c.http2 != nil {
		_ = c.http2.Close()
	} else {
		_ = c.stream.Close()
	}
}

// quiet reports whether the server has neither closed an idle connection nor sent anything, which would pass for the next answer.
func (c *connection) quiet() bool {
	if c.http2 != nil {
		return c.http2.Err() == nil
	}
	if c.stream != c.socket && readable(c.stream, 0) { // TLS may have read ahead.
		return false
	}
	return !hasInput(c.socket)
}

// readable reports whether a read would end within a time. It may take a byte.
func readable(stream net.Conn, within time.Duration) bool {
	_ = stream.SetReadDeadline(time.Now().Add(within))
	_, err := stream.Read(make([]byte, 1))
	return !errors.Is(err, os.ErrDeadlineExceeded)
}

// get also reports whether the connection can carry another request.
func (c *connection) get(ctx context.Context, r *request, body *bytes.Buffer) (response Response, sound bool, err error) {
	if c.http2 != nil {
		response, err = roundTrip(ctx, c.http2, r, c.machine, body)
		return response, err == nil, err
	}
	x := exchanges.Get().(*exchange)
	x.ctx, x.deadline, x.stream, x.allowance = ctx, r.deadline, c.stream, maxHeaderBytes
	defer func() {
		_ = c.stream.SetDeadline(time.Time{})
		x.ctx, x.stream = nil, nil
		exchanges.Put(x)
	}()
	if err := x.send(r, c.forwarder, c.machine); err != nil {
		return Response{}, false, err
	}
	answer, err := x.receive() //nolint:bodyclose // Closing would read on, however long the body.
	if err != nil {
		return Response{}, false, err
	}
	response, err = readResponse(answer, body)
	// Bytes that are left over are more than the server announced.
	return response, err == nil && !answer.Close && x.reader.Buffered() == 0 && response.Code != http.StatusSwitchingProtocols, err
}

// exchange is one request in HTTP/1.1 and its response. Its buffers serve one connection after another.
type exchange struct {
	ctx      context.Context
	deadline time.Time
	stream   net.Conn
	// allowance is how much more may be read.
	allowance int
	text      bytes.Buffer
	reader    *bufio.Reader
}

var exchanges = sync.Pool{New: func() any { return &exchange{reader: bufio.NewReader(nil)} }}

func (x *exchange) send(r *request, forwarder *url.URL, machine string) error {
	host := cmp.Or(r.virtualHost, r.host)
	if forwarder != nil { // It would send the request to that host, and not to the instance.
		host = r.host
	}
	host, err := httpguts.PunycodeHostPort(host)
	if zone, end := strings.IndexByte(host, '%'), strings.IndexByte(host, ']'); 0 < zone && zone < end {
		host = host[:zone] + host[end:]
	}
	if err != nil || !httpguts.ValidHostHeader(host) {
		return errBadHost
	}
	x.text.Reset()
	x.write("GET ")
	if forwarder != nil {
		x.write("http://", host)
	}
	x.write(cmp.Or(r.escapedPath, "/"))
	if r.query != "" {
		x.write("?", r.query)
	}
	x.write(" HTTP/1.1\r\nHost: ", host, "\r\n")
	if forwarder != nil && forwarder.User != nil {
		x.write("Proxy-Authorization: ", basicCredentials(forwarder.User), "\r\n")
	}
	if machine != "" {
		x.write(machineField, ": ", machine, "\r\n")
	}
	if r.once {
		x.write("Connection: close\r\n")
	}
	x.write(r.header.lines, "\r\n")
	if err := x.waitOn(); err != nil {
		return err
	}
	_ = x.stream.SetWriteDeadline(r.deadline)
	_, err = x.stream.Write(x.text.Bytes())
	return err
}

func (x *exchange) write(parts ...string) {
	for _, part := range parts {
		x.text.WriteString(part)
	}
}

func (x *exchange) receive() (*http.Response, error) {
	x.reader.Reset(x)
	for {
		answer, err := http.ReadResponse(x.reader, nil)
		switch {
		case err != nil && x.ctx.Err() != nil:
			return nil, x.ctx.Err()
		case err != nil && time.Until(x.deadline) <= 0:
			return nil, context.DeadlineExceeded
		case isA[net.Error](err), errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case err != nil:
			return nil, errNotHTTP
		case answer.StatusCode/100 != 1 || answer.StatusCode == http.StatusSwitchingProtocols:
			x.allowance = math.MaxInt
			return answer, nil
		}
	}
}

func (x *exchange) Read(p []byte) (int, error) {
	if x.allowance <= 0 {
		return 0, errNotHTTP
	}
	for {
		n, err := x.stream.Read(p)
		if x.allowance -= n; err == nil || !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		if err := x.waitOn(); err != nil || n > 0 {
			return n, err
		}
	}
}

// waitOn gives reads time until the next check, unless the request is over.
func (x *exchange) waitOn() error {
	now := time.Now()
	left := x.deadline.Sub(now)
	if left <= 0 {
		return context.DeadlineExceeded
	}
	_ = x.stream.SetReadDeadline(now.Add(min(left, cancelCheck))) // On a closed stream, the next call fails too.
	return x.ctx.Err()
}
