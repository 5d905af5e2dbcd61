package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/value"
)

// exampleNumbers returns libphonenumber's example of each type of number in each region.
func exampleNumbers(t *testing.T) (all []*phonenumbers.PhoneNumber) {
	for region := range phonenumbers.GetSupportedRegions() {
		for kind := phonenumbers.FIXED_LINE; kind < phonenumbers.UNKNOWN; kind++ {
			if number := phonenumbers.GetExampleNumberForType(region, kind); number != nil {
				all = append(all, number)
			}
		}
	}
	for code := range phonenumbers.GetSupportedGlobalNetworkCallingCodes() {
		all = append(all, phonenumbers.GetExampleNumberForNonGeoEntity(code))
	}
	if len(all) < 1000 {
		t.Fatalf("the library has only %d examples", len(all))
	}
	return all
}

func TestNormalizePhoneAgreesWithLibphonenumber(t *testing.T) {
	rt := start(t, runtime.Options{}, "")
	for _, number := range exampleNumbers(t) {
		e164, national := phonenumbers.Format(number, phonenumbers.E164), phonenumbers.Format(number, phonenumbers.NATIONAL)
		forms := map[string]string{
			national: phonenumbers.NormalizeDigitsOnly(national),
			e164:     e164,
			phonenumbers.Format(number, phonenumbers.INTERNATIONAL): e164,
			phonenumbers.Format(number, phonenumbers.RFC3966):       e164,
		}
		// People also put the country code before the number as it is dialled at home.
		mixed := fmt.Sprintf("+%d %s", number.GetCountryCode(), national)
		if parsed, err := phonenumbers.Parse(mixed, ""); err == nil {
			forms[mixed] = phonenumbers.Format(parsed, phonenumbers.E164)
		}
		for written, want := range forms {
			got := solve(t, rt, "normalize_phone", string(value.Marshal(value.NewObject("phone", written))))
			if digits := len(strings.TrimPrefix(want, "+")); digits < 6 || digits > 15 {
				if got.OK {
					t.Errorf("%s has %d digits, but gave %s", written, digits, got.Output)
				}
			} else if !sameJSON(got.Output, value.Marshal(value.NewObject("normalized", want))) {
				t.Errorf("%s: got %s %s, want %s", written, got.Output, got.Verdict.Feedback, want)
			}
		}
	}
}

func TestLibphonenumbersExamplesMustBeRedacted(t *testing.T) {
	rt := start(t, runtime.Options{}, "")
	for _, number := range exampleNumbers(t) {
		for lead, format := range map[string]phonenumbers.PhoneNumberFormat{
			"Try ": phonenumbers.INTERNATIONAL, "Phone: ": phonenumbers.NATIONAL,
		} {
			written := phonenumbers.Format(number, format)
			if digits := len(phonenumbers.NormalizeDigitsOnly(written)); digits < 7 || digits > 15 {
				continue
			}
			input := value.Marshal(value.NewObject("text", lead+written+"."))
			for answer, good := range map[string]bool{lead + "[REDACTED].": true, lead + written + ".": false} {
				got, err := rt.Verify(t.Context(), "redact_pii", input, value.Marshal(value.NewObject("redacted", answer)))
				if err != nil || got.OK != good {
					t.Errorf("%s as %q: ok is %t: %s %v", input, answer, got.OK, got.Verdict.Feedback, err)
				}
			}
		}
	}
}
