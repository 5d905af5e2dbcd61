package results

// look is what a column's cells have in common.
type look struct{}

func (l *look) add(cell) {}
