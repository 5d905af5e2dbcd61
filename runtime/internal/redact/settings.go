package redact

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

const shortestInPath = 20

var (
	addresses = text.Pattern(`\b[a-z][a-z0-9+.-]*://[^\s"']+`)
	// A password with a sign such as # in it is no part of a valid URL, but many programs take it.
	unescapedLogin = text.Pattern(`://([^/:@]*):(.+)@`)
	hostName       = text.Pattern(`^(?:[\w.+-]+@)?[a-z0-9.-]+\.[a-z]{2,}(?::\d+)?$`)
	switches       = text.SetOf("true false none null bearer basic token oauth oauth2 " +
		"enabled disabled required optional")
)

// InSetting returns the credentials in a header, a variable, an address or a program's arguments.
// It is narrower than the audit, since what it finds is taken out of replies.
func InSetting(name, value string) []string {
	var found []string
	if isCredential(name, value) {
		found = formsOf(value)
	}
	replaceAssigned(value, func(name, given string) string {
		given = strings.Trim(given, `\"'`)
		if isCredential(name, given) {
			found = append(found, formsOf(given)...)
		}
		return ""
	})
	for _, address := range addresses().FindAllString(value, -1) {
		if u, err := url.Parse(address); err == nil {
			found = append(found, inAddress(u)...)
		} else if login := unescapedLogin().FindStringSubmatch(address); login != nil {
			found = append(found, Login(login[1], login[2])...)
		}
	}
	return append(found, shapes().FindAllString(value, -1)...)
}

// InVariable is InSetting for a value that a provider is given under a key, perhaps from a variable.
// If neither name tells, its looks do.
func InVariable(name, key, value string) []string {
	found := InSetting(name, value)
	if u, err := url.Parse(value); err == nil && u.Host != "" {
		for segment := range strings.SplitSeq(u.Path, "/") {
			if len(segment) >= shortestInPath && looksRandom(segment) {
				found = append(found, segment)
			}
		}
		return found
	}
	if namesOrdinaryValue(name) {
		return found
	}
	looksSecret := !namesOrdinaryValue(key) && looksRandom(value) && !hostName().MatchString(value)
	if isCredential(key, value) || looksSecret {
		found = append(found, formsOf(value)...)
	}
	return found
}

func inAddress(u *url.URL) []string {
	var found []string
	if password, given := u.User.Password(); given && password != "" {
		found = Login(u.User.Username(), password)
	} else if looksRandom(u.User.Username()) {
		found = Login(u.User.Username(), "")
	}
	for segment := range strings.SplitSeq(u.Path, "/") {
		// A webhook's token has letters of both cases, and an id has not.
		mixedCase := strings.ToLower(segment) != segment && strings.ToUpper(segment) != segment
		if len(segment) >= shortestInPath && mixedCase && looksRandom(segment) {
			found = append(found, segment)
		}
	}
	for name, values := range u.Query() {
		if isCredential(name, values[0]) || looksRandom(values[0]) && !namesOrdinaryValue(name) {
			found = append(found, formsOf(values[0])...)
		}
	}
	return found
}

// Login returns the secret of a user and a password, and both as Basic authentication joins them.
func Login(user, password string) []string {
	joined := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	// Some APIs take their key as the user, with no password or a dummy.
	if len(password) < shortest && looksRandom(user) {
		return []string{user, joined}
	}
	return []string{password, joined}
}

// formsOf returns a credential, and the parts of it that are of use alone. A switch or a path is none.
func formsOf(value string) []string {
	value = strings.TrimSpace(value)
	if switches[strings.ToLower(value)] || isPath(value) {
		return nil
	}
	scheme, rest, hasScheme := strings.Cut(value, " ")
	if hasScheme && (switches[strings.ToLower(scheme)] || looksRandom(rest)) {
		value = rest
	}
	forms := []string{value}
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && strings.EqualFold(scheme, "basic") {
		user, password, _ := strings.Cut(string(decoded), ":")
		forms = Login(user, password)
	}
	for cookie := range strings.SplitSeq(value, ";") {
		if _, given, _ := strings.Cut(cookie, "="); looksRandom(given) {
			forms = append(forms, given)
		}
	}
	return forms
}

func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}
