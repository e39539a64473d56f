package target

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// The schemes of an instance with no health endpoint: one whose port is all that we can try, and one that only its events tell of.
const SchemeTCP, SchemeEvents = "tcp", "events"

var defaultPorts = map[string]string{"http": "80", "https": "443", "grpc": "", "grpcs": "443", SchemeTCP: "", SchemeEvents: ""}

var (
	harmlessPort    = regexp.MustCompile(`^\d{1,5}\b`)
	harmlessAddress = regexp.MustCompile(`^\w*://(\[[[:xdigit:]:.]*\]?|[\pL\d_.-]*)(:\d{1,5}\b)?`)
	// A password with a slash in it makes a URL that parses, with the rest of the password as its path.
	errCredentials = errors.New("the address holds credentials: move them to the job's basic_auth, or write an @ of its path as %40")
)

// ParseAddress reads a target as people write it: host:port or a URL. The result has a port, unless only events tell of it.
// The scheme, or else http, applies where the address has none. Errors never repeat a part that may be secret.
func ParseAddress(address, scheme string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if address == "" {
		return nil, errors.New("the address is empty")
	}
	if !strings.Contains(address, "://") {
		if host, _, _ := strings.Cut(address, "/"); strings.HasSuffix(host, ":") {
			return nil, fmt.Errorf("%s lacks a port, or a slash of ://", quoteStart(address, harmlessAddress))
		}
		address = cmp.Or(scheme, "http") + "://" + address
	}
	if beforeQuery, _, _ := strings.Cut(address, "?"); strings.Contains(beforeQuery, "@") {
		return nil, errCredentials
	}
	u, err := url.Parse(address)
	switch {
	case err != nil && strings.Contains(address, "@"):
		return nil, errCredentials
	case err != nil:
		return nil, fmt.Errorf("%s is neither host:port nor a URL", quoteStart(address, harmlessAddress))
	}
	defaultPort, known := defaultPorts[u.Scheme]
	port := cmp.Or(u.Port(), defaultPort)
	switch {
	case !known:
		return nil, fmt.Errorf("%s: the scheme must be http, https, grpc, grpcs, tcp or events", quoteStart(address, harmlessAddress))
	case u.Hostname() == "":
		return nil, errors.New("the address has no host")
	case (u.Scheme == SchemeTCP || u.Scheme == SchemeEvents) && u.RequestURI() != "/":
		return nil, fmt.Errorf("%s: the scheme %s takes no path", quoteStart(address, harmlessAddress), u.Scheme)
	case u.Scheme == SchemeEvents && port == "":
		u.Host = strings.ToLower(u.Hostname())
		return u, nil
	case !validPort(port):
		return nil, fmt.Errorf("%s needs a port from 1 to 65535", quoteStart(address, harmlessAddress))
	}
	u.Host = net.JoinHostPort(strings.ToLower(u.Hostname()), port)
	return u, nil
}

// quoteStart quotes a malformed value only as far as it matches, as the rest may be a misplaced secret.
func quoteStart(value string, harmless *regexp.Regexp) string {
	start := harmless.FindString(value)
	if start != value {
		start += "…"
	}
	return fmt.Sprintf("%.300q", start)
}

func validPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0
}
