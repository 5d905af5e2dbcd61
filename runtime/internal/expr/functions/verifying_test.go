package functions_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
)

type groundingCase struct {
	value, source string
	want          bool
}

func expectGrounded(t *testing.T, cases []groundingCase) {
	t.Helper()
	library := exprtest.Library(t)
	for _, c := range cases {
		call := fmt.Sprintf("grounded(%q, %q)", c.value, c.source)
		if got := exprtest.Evaluate(t, library, call); got != strconv.FormatBool(c.want) {
			t.Errorf("%s gave %s", call, got)
		}
	}
}

func TestAPartOfAnAddressIsNotGrounded(t *testing.T) {
	expectGrounded(t, []groundingCase{
		{"2001:db8::1", "a 2001:db8::1:5 down", false},
		{"2001:db8::1", "a fe80:2001:db8::1", false},
		{"2001:db8::1", "a 2001:db8::1: down", true},
		{"2001:db8::1", "[2001:db8::1]:443", true},
		{"2001:db8::1", "host:2001:db8::1", true},
		{"2001:db8::", "2001:db8::1", false},
		{"2001:db8:85a3", "2001:db8:85a3::7", false},
		{"::1", "fe80::1", false},
		{"::1", "ECONNREFUSED ::1:5432", true},
		{"1:2:3:4:5:6:7:8", "from 1:2:3:4:5:6:7:8:443", true},
		{"00:1a:2b:3c:4d", "00:1a:2b:3c:4d:5e", false},
		{"00:1a:2b:3c:4d", "00:1a:2b:3c:4d.", true},
		{"00:1A:2B", "00:1A:2B:3C:4D:5E", false},
		{"00:1A:2B:3C:4D:5E", "NIC A:00:1A:2B:3C:4D:5E", true},
		{"13:55:36", "[10/Oct/2000:13:55:36 -0700]", true},
		{"14:30:05", "14:30:05:123", true},
	})
}

func TestAPartOfACodeIsNotGrounded(t *testing.T) {
	expectGrounded(t, []groundingCase{
		{"AB-123", "AB-123-9", false},
		{"AB-123", "AB-123-X7", false},
		{"AB-123", "XY-AB-123", false},
		{"AB-123", "an AB-123-related fault", true},
		{"AB-123", "AB-123-AB-130", true},
		{"AB-130", "AB-123-AB-130", true},
		{"AB-123", "AB-123 - 9 left", true},
		{"AB-123", "AB-123-9 and AB-123", true},
		{"AB-12", "AB-12‑9", false},
		{"550e8400-e29b-41d4", "550e8400-e29b-41d4-a716-446655440000", false},
		{"INV-2024", "INV-2024-A", false},
		{"INV-001", "INV-001_2025-03-05.pdf", true},
		{"PROJ-123", "PROJ-123-oauth2-login", true},
		{"CVE-2021-44228", "CVE-2021-44228-log4j", true},
		{"SKU-100", "SKU-100,25,3", true},
		{"COVID-19", "post-COVID-19", true},
	})
}

func TestAPartOfAPathIsNotGrounded(t *testing.T) {
	expectGrounded(t, []groundingCase{
		{"main.go:12", "main.go:12:5", true},
		{"/etc/conf", "in /usr/local/etc/conf", false},
		{"/etc/conf", "/etc/conf.BAK", false},
		{"/tmp/a", "./tmp/a", false},
		{"src/main.go", "src/main.go.bak", false},
		{"/api/users", "GET https://example.com/api/users", true},
		{"/api", "example.com/api", true},
		{"/etc/app/conf", "/etc/app/conf.bak", false},
		{"/etc/app/conf", "/etc/app/conf-old", false},
		{"/etc/app/conf", "see /etc/app/conf.", true},
		{"/etc/app/conf", "see /etc/app/conf.Then go", true},
		{"/etc/app/conf", "/etc/app/conf/a", false},
	})
}

func TestADashAtTheEndMustStandInTheSource(t *testing.T) {
	expectGrounded(t, []groundingCase{
		{"O-", "type O- blood", true},
		{"O-", "type O– blood", true},
		{"O-", "type O-", true},
		{"O-", "type O-.", true},
		{"O-", "type O+ blood", false},
		{"O-", "type O blood", false},
		{"O-", "an O-ring", false},
	})
}

func TestEvidenceKeepsTheLineEndsOfItsSource(t *testing.T) {
	program := exprtest.Compile(t, `grounded("Anna Berg", "to Anna\rBerg")`)
	var found string
	host := functions.Host{Grounded: func(s functions.Span) { found = s.Text }}
	_, _, err := program.Test(t.Context(), &eval.Env{Host: host})
	if err != nil || found != "Anna\rBerg" {
		t.Errorf("got %q, %v", found, err)
	}
}
