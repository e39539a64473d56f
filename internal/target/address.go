package target

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

var defaultPorts = map[string]string{"http": "80", "https": "443", "grpc": "", "grpcs": "443"}

// ParseAddress reads a target as people write it: host:port or a URL. The result always has a port.
// The scheme, or else http, applies where the address has none. Errors never repeat a part that may be secret.
func ParseAddress(address, scheme string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if address == "" {
		return nil, errors.New("the address is empty")
	}
	if !strings.Contains(address, "://") {
		address = cmp.Or(scheme, "http") + "://" + address
	}
	u, err := url.Parse(address)
	beforeQuery, _, _ := strings.Cut(address, "?")
	switch {
	case err == nil && u.User != nil, err != nil && strings.Contains(address, "@"):
		return nil, errors.New("the address holds credentials: move them to the job's basic_auth")
	case err != nil:
		return nil, fmt.Errorf("%q is neither host:port nor a URL: %w", beforeQuery, errors.Unwrap(err))
	}
	defaultPort, known := defaultPorts[u.Scheme]
	port := cmp.Or(u.Port(), defaultPort)
	switch {
	case !known:
		return nil, fmt.Errorf("%q: the scheme must be http, https, grpc or grpcs", beforeQuery)
	case u.Hostname() == "":
		return nil, fmt.Errorf("%q has no host", beforeQuery)
	case !validPort(port):
		return nil, fmt.Errorf("%q needs a port from 1 to 65535", beforeQuery)
	}
	u.Host = net.JoinHostPort(strings.ToLower(u.Hostname()), port)
	return u, nil
}

func validPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0
}
