package text

// LatinLength returns about how many Latin letters would say as much as s.
func LatinLength(s string) int {
	length := 0
	for _, r := range s {
		switch {
		case r >= 0x3400 && r <= 0x9FFF: // Chinese characters
			length += 3
		case r >= 0x3041 && r <= 0x30FF, r >= 0xAC00 && r <= 0xD7A3: // kana, and Korean syllables
			length += 2
		default:
			length++
		}
	}
	return length
}
