package textfile

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestByteOrderMarks(t *testing.T) {
	for _, saved := range []string{"é", "\ufeffé", "\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9"} {
		text, err := Decode(strings.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, "é", string(text))
	}
}

func TestEndlessInputIsRefused(t *testing.T) {
	_, err := Decode(rand.NewChaCha8([32]byte{}))
	require.ErrorContains(t, err, "larger than the limit of 16 MiB")
}
