package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/availexporter/availexporter/internal/command/remote"
	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/evidence"
)

const (
	requestTimeout = 5 * time.Second
	maxAnswer      = 8 << 20
)

// Ask returns what each exporter that answered says of one workload, and why the others did not.
type Ask func(context.Context) ([]deploys.Answer, error)

// AskAll asks every address of every exporter at once, about one target if that is not empty. It resolves their names each time, as a restart may move one.
func AskAll(exporters []string, network remote.Network, id evidence.WorkloadID, target string) (Ask, error) {
	endpoints, err := remote.Endpoints(exporters, deploys.Path)
	if err != nil {
		return nil, err
	}
	query := url.Values{"namespace": {id.Namespace}, "workload": {id.Workload}}
	if target != "" {
		query.Set("target", target)
	}
	for _, endpoint := range endpoints {
		endpoint.RawQuery = query.Encode()
	}
	return func(ctx context.Context) (answers []deploys.Answer, failures error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		var requests sync.WaitGroup
		var mu sync.Mutex
		note := func(where string, answer deploys.Answer, err error) {
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", where, err))
			} else {
				answers = append(answers, answer)
			}
		}
		for _, endpoint := range endpoints {
			requests.Go(func() {
				addresses, err := network.Addresses(ctx, endpoint)
				if err != nil {
					note(endpoint.Host, deploys.Answer{}, err)
				}
				for _, address := range addresses {
					requests.Go(func() {
						answer, err := askOne(ctx, network, endpoint, address)
						note(remote.Describe(endpoint, address), answer, err)
					})
				}
			})
		}
		requests.Wait()
		return answers, failures
	}, nil
}

func askOne(ctx context.Context, network remote.Network, endpoint *url.URL, address string) (answer deploys.Answer, err error) {
	client, err := network.Client(endpoint, address)
	if err != nil {
		return answer, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint.String(), nil)
	if err != nil {
		return answer, err
	}
	response, err := client.Do(request)
	for err == nil && response.StatusCode == http.StatusTooManyRequests { // Many deploys are being verified at once.
		_ = response.Body.Close()
		time.Sleep(rand.N(pollEvery))
		response, err = client.Do(request)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return answer, withURL.Err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return answer, errors.New(strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode), " ", hints[response.StatusCode])))
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer); err != nil || answer.Time.IsZero() {
		return answer, errors.Join(errors.New("the answer is not availexporter's list of deploys"), err)
	}
	page := url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host, Path: strings.TrimSuffix(endpoint.Path, deploys.Path)}
	answer.Exporter = page.String()
	return answer, nil
}

var hints = map[int]string{
	http.StatusBadRequest:   "(does it expect https?)",
	http.StatusUnauthorized: "(give the login in --http.config.file)",
	http.StatusNotFound:     "(the URL is wrong, or this exporter is too old to keep deploys)",
}
