package config

import (
	"fmt"
	"os"
	"strings"

	promconfig "github.com/prometheus/common/config"

	"github.com/availexporter/availexporter/internal/textfile"
)

// Parsing opens none of the files that a configuration names, so that rules can be generated where its secrets are not.

// Token reads the event API's token, which is empty where the API is off.
func (c *Config) Token() (string, error) {
	if c.TokenFile == "" {
		return "", nil
	}
	text, err := textfile.Read(c.TokenFile)
	if err != nil {
		return "", fmt.Errorf("events.token_file: %w", err)
	}
	words := strings.Fields(string(text))
	if len(words) != 1 {
		return "", fmt.Errorf("events.token_file: %s must hold one word, and holds %d", c.TokenFile, len(words))
	}
	return words[0], nil
}

// CheckFiles finds at once a missing file that would otherwise fail every probe.
func (j *Job) CheckFiles() error {
	at := func(key string, err error) error {
		return fmt.Errorf("line %d: %s: %w", keyIn(j.node, key).Line, key, err)
	}
	if _, err := promconfig.NewTLSConfig(&j.HTTP.TLSConfig); err != nil {
		return at("tls_config", err)
	}
	files := map[string]string{}
	if auth := j.HTTP.BasicAuth; auth != nil {
		files["basic_auth"] = auth.PasswordFile
	}
	if auth := j.HTTP.Authorization; auth != nil {
		files["authorization"] = auth.CredentialsFile
	}
	if auth := j.HTTP.OAuth2; auth != nil {
		files["oauth2"] = auth.ClientSecretFile
	}
	if j.Kubernetes != nil {
		files["kubernetes"] = j.Kubernetes.KubeconfigFile
	}
	for key, path := range files {
		if _, err := os.Stat(path); path != "" && err != nil {
			return at(key, err)
		}
	}
	return nil
}
