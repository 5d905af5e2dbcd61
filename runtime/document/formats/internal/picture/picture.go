// Package picture says which pictures are named in a text when they are not read, and how.
package picture

// Mark stands in the text for a picture that was not read. The reason may be empty.
func Mark(reason string) string {
	if reason != "" {
		reason = ": " + reason
	}
	return "[Picture, not read" + reason + "]"
}

// Small reports whether a picture of a size in points is taken for a logo, an icon or a rule. A long strip is not,
// since it may be a screenshot of a line or two.
func Small(width, height float64) bool {
	const cm = 72 / 2.54
	short, long := min(width, height), max(width, height)
	return short < 0.4*cm || short < 2.99*cm && long < 6.99*cm
}
