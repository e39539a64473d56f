// Package textfile reads the files that people write.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 16 << 20

// Read returns a file's text as UTF-8, with no byte order mark.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Decode is Read for a stream.
func Decode(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if len(text) > MaxSize {
		return nil, fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)
	}
	return text, err
}
