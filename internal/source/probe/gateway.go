package probe

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

// envoyFailures are how the body of Envoy's own 503 begins, and so that of Istio and of Consul's mesh.
var envoyFailures = []string{"upstream connect error", "no healthy upstream"}

const nginxPage = "<h1>503 Service Temporarily Unavailable</h1></center>"

// stockPages are words from the 503 that other proxies send when no server takes the request.
var stockPages = []string{
	"No server is available to handle this request", // HAProxy
	nginxPage, // as an ingress with no endpoints
	"due to maintenance downtime or capacity", // Apache httpd
	"no available server",                     // Traefik
	"Backend fetch failed",                    // Varnish
}

// gatewayFailure says why a proxy answered in the service's place. It is empty for a response that may be the service's own.
func gatewayFailure(response Response) evidence.Reason {
	if response.Code < http.StatusInternalServerError {
		return ""
	}
	// Squid has a header of its own for what RFC 9209 calls an error in Proxy-Status.
	_, named, _ := strings.Cut(strings.Join(response.Header["Proxy-Status"], ","), "error=")
	named = strings.ToLower(named + response.Header.Get("X-Squid-Error"))
	switch {
	case strings.Contains(named, "dns_"):
		return evidence.ReasonDNS
	case response.Code == http.StatusBadGateway, response.Code > http.StatusBadGateway && response.Header.Get("L5d-Proxy-Error") != "":
		return evidence.ReasonConnectionRefused
	case response.Code == http.StatusGatewayTimeout:
		return evidence.ReasonTimeout
	case named != "":
		return evidence.ReasonConnectionRefused
	case response.Code != http.StatusServiceUnavailable:
		return ""
	case slices.ContainsFunc(envoyFailures, func(opening string) bool { return bytes.HasPrefix(response.Body, []byte(opening)) }):
		return envoyReason(response.Body)
	case slices.ContainsFunc(stockPages, func(words string) bool { return bytes.Contains(response.Body, []byte(words)) }):
		return evidence.ReasonConnectionRefused
	}
	return ""
}

func envoyReason(body []byte) evidence.Reason {
	switch {
	case bytes.Contains(body, []byte("connection timeout")):
		return evidence.ReasonTimeout
	case bytes.Contains(body, []byte("reset reason")) && !bytes.Contains(body, []byte("connection failure")):
		return evidence.ReasonConnectionReset
	}
	return evidence.ReasonConnectionRefused
}
