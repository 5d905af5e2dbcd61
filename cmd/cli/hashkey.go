package cli

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime/gateway"
)

// A longer key would not fit into a request's headers.
const longestKey = 64 << 10

func hashKeyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hash-key [KEY]", Short: "Print a key's hash for the gateway's config, or make a key", Args: arguments(0, 1),
		Long: "Print the hash of KEY for the gateway's config. With - the key is read from standard input, which keeps it out of the shell's history. Without KEY a new one is made.",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				key := "cnd_" + strings.ToLower(rand.Text())
				_, err := fmt.Printf("key: %s\napiKeyHash: %s\n", key, gateway.HashKey(key))
				return err
			}
			key := args[0]
			if key == "-" {
				data, err := readText(key, longestKey)
				if key = string(data); err != nil {
					return err
				}
			}
			// HTTP drops the space around a header's value.
			if key = strings.TrimSpace(key); key == "" {
				return usagef("the key is empty; give none to have one made")
			} else if strings.ContainsAny(key, "\r\n") {
				return usagef("the key has several lines; give the key alone")
			}
			_, err := fmt.Println(gateway.HashKey(key))
			return err
		},
	}
}
