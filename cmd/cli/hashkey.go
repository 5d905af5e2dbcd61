package cli

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/gateway"
)

// A longer key would not fit into a request's headers.
const longestKey = 64 << 10

func hashKeyCommand(*workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:   "hash-key [KEY]",
		Short: "Print a key's hash for the gateway's config, or make a key",
		Long: "Print the hash of KEY for the gateway's config. With - the key is read from standard input, " +
			"which keeps it out of the shell's history. Without KEY a new one is made.",
		Args: arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				key := "cnd_" + strings.ToLower(rand.Text())
				_, err := fmt.Printf("key: %s\napiKeyHash: %s\n", key, gateway.HashKey(key))
				return err
			}
			key, err := readKey(args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Println(gateway.HashKey(key))
			return err
		},
	}
}

func readKey(key string) (string, error) {
	if key == "-" {
		data, err := input.ReadText(key, longestKey)
		if err != nil {
			return "", err
		}
		key = string(data)
	}
	key = strings.TrimSpace(key) // HTTP drops the space around a header's value
	if key == "" {
		return "", exit.Usagef("the key is empty; give none to have one made")
	}
	if strings.ContainsAny(key, "\r\n") {
		return "", exit.Usagef("the key has several lines; give the key alone")
	}
	return key, nil
}
