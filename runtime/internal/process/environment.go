// Package process starts children that leave nothing behind. OwnGroup and KillGroup end a child with all that it
// started, and MinimalEnvironment keeps this program's secrets from it.
package process

import "os"

// These say where programs and certificates are, and hold no secret.
var harmless = []string{
	"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES",
	"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE",
}

// MinimalEnvironment returns the part of this program's environment that any child may have.
func MinimalEnvironment() []string {
	env := []string{} // exec takes nil for the whole
	for _, name := range harmless {
		if text, set := os.LookupEnv(name); set {
			env = append(env, name+"="+text)
		}
	}
	return env
}
