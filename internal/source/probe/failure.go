package probe

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/health"
)

const (
	yes        = evidence.Yes
	no         = evidence.No
	silent     = evidence.Silent
	unreadable = evidence.Unreadable
	blind      = evidence.Blind
)

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func isA[E error](err error) bool {
	_, is := errors.AsType[E](err)
	return is
}

func isTimeout(err error) bool {
	network, _ := errors.AsType[net.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || network != nil && network.Timeout()
}

// classify says whose fault an error is. Its text goes no further, as it may hold a secret.
func classify(err error) (evidence.Answer, evidence.Reason) {
	dial, _ := errors.AsType[*net.OpError](err)
	if refusal, is := errors.AsType[proxyRefusal](err); is {
		return refusal.answer, refusal.reason
	}
	switch {
	case isOurs(err), dial != nil && dial.Op == "proxyconnect":
		return blind, evidence.ReasonBlind
	case errors.Is(err, syscall.ECONNREFUSED):
		return silent, evidence.ReasonConnectionRefused
	case isA[*net.DNSError](err):
		if strings.Contains(err.Error(), syscall.EMFILE.Error()) || lacksDescriptors() { // The resolver passes that cause on as text, or not at all.
			return blind, evidence.ReasonBlind
		}
		return silent, evidence.ReasonDNS
	case isTimeout(err):
		return silent, evidence.ReasonTimeout
	case isAny(err, syscall.EHOSTUNREACH, syscall.ENETUNREACH, syscall.EHOSTDOWN):
		return silent, evidence.ReasonNoRoute
	case errors.Is(err, health.ErrOverLimit):
		return unreadable, evidence.ReasonBadResponse
	case isA[*tls.CertificateVerificationError](err), isA[tls.RecordHeaderError](err), strings.Contains(err.Error(), "tls: "):
		return silent, evidence.ReasonTLS
	case dial != nil, isAny(err, syscall.ECONNRESET, io.EOF, io.ErrUnexpectedEOF, context.Canceled), closedByPeer.MatchString(err.Error()):
		return silent, evidence.ReasonConnectionReset
	}
	return unreadable, evidence.ReasonBadResponse
}

// These errors of net/http and prometheus/common have no exported types.
var (
	closedByPeer     = regexp.MustCompile(`server closed idle connection|GOAWAY|stream error|client connection (lost|is closed)`)
	credentialsError = regexp.MustCompile(`^(unable to (read|use) |oauth2: )`)
)

// isOurs reports a lack of local resources or of credentials. Only the fetch of an OAuth 2 token gives a url.Error.
func isOurs(err error) bool {
	return isAny(err, syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.ENOMEM, syscall.EADDRNOTAVAIL) ||
		isA[*fs.PathError](err) || isA[*url.Error](err) || credentialsError.MatchString(err.Error())
}

func lacksDescriptors() bool {
	file, err := os.Open(os.DevNull)
	if err == nil {
		_ = file.Close()
	}
	return isAny(err, syscall.EMFILE, syscall.ENFILE)
}

var loginPath = regexp.MustCompile(`(?i)log-?[io]n|sign[-_]?in|auth|sso|saml`)

// whyUnreadable names the fault of a response that says nothing of health.
func whyUnreadable(response Response) evidence.Reason {
	switch response.Code {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		return evidence.ReasonUnauthorized
	case http.StatusNotFound, http.StatusGone:
		return evidence.ReasonNotFound
	case http.StatusTooManyRequests:
		return evidence.ReasonRateLimited
	}
	if loginPath.MatchString(response.Header.Get("Location")) {
		return evidence.ReasonUnauthorized
	}
	return evidence.ReasonBadResponse
}
