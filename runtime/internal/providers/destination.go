package providers

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/value"
)

// The ledger stores approvals under a hash of this object, so it must not change. A type's Destination replaces some
// of its members, and any other key follows them. A new type needs nothing here.
const storedDestination = `{"type":"","initialListTimeoutMs":0,` +
	`"reconnect":{"maxAttempts":0,"initialDelayMs":0,"maxDelayMs":0},` +
	`"transport":"","protocol":"","command":"","args":null,"cwd":"","env":null,"inheritEnv":false,"url":"",` +
	`"auth":{"type":"","token_env":"","username":"","password_env":"","header":"","value_env":"",` +
	`"token_url":"","client_id":"","client_secret_env":"","scope":""},"headers":null,"defs":null,` +
	`"spec_url":"","base_url":"","cache_ttl_seconds":null,"maxResponseBytes":0,"endpoint":"","expose":"",` +
	`"endpoints":[{"name":"","description":"","method":"","path":"","input":null,"query":null,"body":"",` +
	`"readOnly":null}],"allow_commands":null,"readOnlyPaths":null,"timeoutSeconds":0,"memoryMb":0}`

// HashDestination returns the text that stands for a destination in an approval.
func HashDestination(typeName string, d kind.Destination) string {
	stored := value.Shallow([]byte(storedDestination))
	stored.Set("type", typeName)
	for _, key := range slices.Sorted(maps.Keys(d)) {
		stored.Set(key, value.Encode(d[key]))
	}
	return fmt.Sprintf("%x", sha256.Sum256(stored.JSON()))
}
