package mock

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// These write a config in YAML. Each `more` is a key with its value.

// AllGroup defines the group all, which may use everything.
const AllGroup = "\ngroups: [{name: all, providers: ['*']}]\n"

// Team has the admin ada and the user bob, both in the group all.
var Team = Users(User("ada", "all", "admin: true"), User("bob", "all")) + AllGroup

// Hash returns a key as a config has it.
func Hash(key string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(key))) }

// Users lists users.
func Users(users ...string) string { return "users:" + strings.Join(users, "") }

// User is a user whose key is key-NAME.
func User(name, groups string, more ...string) string {
	const format = "\n- {name: %s, apiKeyHash: %q, groups: [%s], %s}"
	return fmt.Sprintf(format, name, Hash("key-"+name), groups, strings.Join(more, ", "))
}

// Providers lists providers.
func Providers(providers ...string) string { return "providers:" + strings.Join(providers, "") }

// TeamWith is Team with providers.
func TeamWith(providers ...string) string { return Team + Providers(providers...) }

// Provider is a provider of any type.
func Provider(name, kind string, more ...string) string {
	return fmt.Sprintf("\n- {name: %s, type: %s, %s}", name, kind, strings.Join(more, ", "))
}

// Commands serves the built-in commands as the provider cmd.
var Commands = Provider("cmd", "commands")

const quickReconnect = "reconnect: {initialDelayMs: 20, maxDelayMs: 100}"

// Child is a provider that runs the program upstream, which is Stdio, with a list of arguments.
func Child(name, arguments string, more ...string) string {
	own := "transport: stdio, command: upstream, args: [" + arguments + "], " + quickReconnect
	return Provider(name, "mcp", append([]string{own}, more...)...)
}

// Remote is a provider that reaches an MCP server over the transport http or sse.
func Remote(name, transport, url string, more ...string) string {
	own := fmt.Sprintf("transport: %s, url: %q, %s", transport, url, quickReconnect)
	return Provider(name, "mcp", append([]string{own}, more...)...)
}
