package testenv

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// StarterCommand is SpringCommand with our Spring Boot starter on the class path.
func StarterCommand(t testing.TB, build SpringBuild, args ...string) []string {
	t.Helper()
	command := SpringCommand(t, build, args...)
	at := slices.Index(command, "-jar")
	// The starter comes last, as the class data archive holds only for a class path that begins as it did.
	classPath := command[at+1] + string(os.PathListSeparator) + Fixture(t, "starter.jar")
	return slices.Replace(command, at, at+2, "-cp", classPath, "fixture.Application")
}

// LaunchWithStarter runs the fixture with the starter on a loopback port, with Spring's defaults but for args. It does not wait.
func LaunchWithStarter(t testing.TB, build SpringBuild, address string, args ...string) *Spring {
	t.Helper()
	return launch(t, StarterCommand, build, address, args)
}

// BootID shows the starter that a caller is on its machine.
func BootID(t testing.TB) string {
	t.Helper()
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	require.NoError(t, err)
	return strings.TrimSpace(string(id))
}
