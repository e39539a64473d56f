package probe

import (
	"net/netip"
	"os"
	"strings"
	"sync"
)

// machineField shows the starter that we know the instance's machine, which the clients of a proxy do not.
const machineField = "Availexporter-Machine"

// bootID is random, and the same for every process and container on a machine. It is empty off Linux.
var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

// machineAt names the machine at an IP address and port. Anybody knows the loopback address, so our own goes by its boot id.
func machineAt(address string) string {
	switch at, err := netip.ParseAddrPort(address); {
	case err != nil:
		return ""
	case at.Addr().IsLoopback():
		return bootID()
	default:
		return at.Addr().String()
	}
}
