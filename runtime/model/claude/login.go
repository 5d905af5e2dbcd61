package claude

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

// loginKeys are the settings, beside env, that say where a request goes and as whom.
var loginKeys = []string{
	"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper",
	"forceLoginMethod", "forceLoginOrgUUID", "modelOverrides",
}

// login is the part of the user's Claude Code settings that a call needs. The hermetic flags drop all settings,
// and without this part a prompt would fail, or go round the company's own route.
type login struct {
	env      []string
	settings *value.Object
}

func readLogin() (login, error) {
	l := login{settings: &value.Object{}}
	home, _ := os.UserHomeDir()
	if home == "" && os.Getenv("CLAUDE_CONFIG_DIR") == "" {
		return l, nil
	}
	path := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json")
	data, err := os.ReadFile(path)
	data = bytes.TrimSpace(document.Decode(data))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return l, nil
	}
	var all value.Object
	if err != nil || all.UnmarshalJSON(data) != nil { // the parser's words might quote a secret
		message := fmt.Sprintf("%s cannot be read as JSON, and it may hold Claude Code's login; mend that file", path)
		return l, &model.Error{Fault: model.Unavailable, Message: message, Unsent: true}
	}
	for name, v := range all.Object("env").All() {
		setting, isText := v.(string)
		if !isText {
			setting = string(value.Marshal(v))
		}
		l.env = append(l.env, name+"="+setting)
	}
	for _, key := range loginKeys {
		if all.Has(key) {
			l.settings.Set(key, all.Get(key))
		}
	}
	return l, nil
}

// environment returns the variables of a call. Of two with one name, the later holds.
func (l login) environment() []string {
	env := append([]string{"CLAUDE_CODE_MAX_RETRIES=2"}, os.Environ()...)
	env = append(env, l.env...)
	return append(env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
}

// limitVariables bound how long a model thinks and writes, and so change its answers.
var limitVariables = []string{"MAX_THINKING_TOKENS", "CLAUDE_CODE_MAX_OUTPUT_TOKENS", "CLAUDE_CODE_EFFORT_LEVEL"}

// route returns the variables that choose the service and its models, without those that hold secrets.
func (l login) route() map[string]string {
	route := map[string]string{}
	for _, variable := range l.environment() {
		name, setting, _ := strings.Cut(variable, "=")
		chooses := strings.HasPrefix(name, "ANTHROPIC_") || strings.HasPrefix(name, "CLAUDE_CODE_USE_")
		if chooses && !holdsSecret(name) || slices.Contains(limitVariables, name) {
			route[name] = setting
		}
	}
	return route
}

func holdsSecret(variable string) bool {
	return redact.IsSecretName(variable) || variable == "ANTHROPIC_CUSTOM_HEADERS"
}

// excerpt shortens what the program said. A server may echo a credential in its error.
func (l login) excerpt(output []byte) string {
	const limit, shortestSecret = 500, 8
	said := string(output)
	for _, variable := range l.environment() {
		if name, secret, _ := strings.Cut(variable, "="); len(secret) >= shortestSecret && holdsSecret(name) {
			said = strings.ReplaceAll(said, secret, "$"+name)
		}
	}
	// What a helper printed is not known here, so it is masked by its shape.
	return text.Shorten(redact.Secrets{}.Text(strings.Join(strings.Fields(said), " ")), limit)
}
