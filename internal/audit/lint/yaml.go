package lint

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"go.yaml.in/yaml/v2"
)

// yamlDocuments reads JSON, or YAML 1.1 as both kubectl and Spring do.
func yamlDocuments(text []byte) ([]any, error) {
	// Some of JSON's escapes are not YAML's, and Go writes none of those.
	if parsed := any(nil); json.Unmarshal(text, &parsed) == nil {
		text, _ = json.Marshal(parsed)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var documents []any
	for {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if document != nil {
			documents = append(documents, document)
		}
	}
}
