package support

import (
	"context"
	"slices"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/model"
)

// checkLong checks a job a batch of statements at a time, and stops after the first batch in which one fails.
func (r *round) checkLong(ctx context.Context, j Job) ([]Finding, error) {
	findings := make([]Finding, len(j.Statements))
	total := sizeOfStatements(j.Statements)
	// A translation or a rewrite follows its source. To read all of that for each batch would take quadratic time.
	followsSource := total > sizeOfSource(j.Source)/4
	done, before := 0, 0
	for done < len(j.Statements) && !slices.ContainsFunc(findings, Finding.Refuses) {
		batch := r.nextBatch(j.Statements[done:])
		size := sizeOfStatements(batch)
		own := findings[done : done+len(batch)]
		margin := size / 2
		near := window(j.Source, float64(before-margin)/float64(total), float64(before+size+margin)/float64(total))
		if followsSource && 2*sizeOfSource(near) < sizeOfSource(j.Source) && r.fits(Job{batch, near}) {
			if err := r.settleNearby(ctx, Job{batch, near}, own); err != nil {
				return nil, err
			}
		}
		err := settleOpen(batch, own, func(open []Statement, _ []int) ([]Finding, error) {
			return r.search(ctx, wholeSource, Job{open, j.Source})
		})
		if err != nil {
			return nil, err
		}
		done += len(batch)
		before += size
	}
	return findings, nil
}

// nextBatch returns the first statements, which leave most of a request to the source.
func (r *round) nextBatch(statements []Statement) []Statement {
	size := 0
	for i := range statements {
		size += sizeOfStatements(statements[i : i+1])
		if i > 0 && (i == r.limits.statements || size > r.limits.bytes/4) {
			return statements[:i]
		}
	}
	return statements
}

// settleNearby notes the statements that a part of the source supports, and leaves the others open.
func (r *round) settleNearby(ctx context.Context, j Job, findings []Finding) error {
	found, err := r.request(ctx, partOfSource, j)
	if err != nil {
		return err
	}
	for i, f := range found[0] {
		if f.Verdict == Supported && !j.Statements[i].saysNone() {
			findings[i] = f
		}
	}
	return nil
}

// settleOpen fills in the findings that have no verdict yet. settle is given their statements and their indexes.
func settleOpen(
	statements []Statement, findings []Finding, settle func([]Statement, []int) ([]Finding, error),
) error {
	var open []Statement
	var indexes []int
	for i, f := range findings {
		if f.Verdict == "" {
			open, indexes = append(open, statements[i]), append(indexes, i)
		}
	}
	if open == nil {
		return nil
	}
	settled, err := settle(open, indexes)
	for i, f := range settled {
		findings[indexes[i]] = f
	}
	return err
}

// search checks statements against a source of any length. The model reads it part by part and quotes from each.
// Where no part alone settles a statement, or one part speaks against another, it then reads the quotes together.
func (r *round) search(ctx context.Context, lead string, j Job) ([]Finding, error) {
	if r.fits(j) {
		found, err := r.request(ctx, lead, j)
		return slices.Concat(found...), err
	}
	room := r.limits.bytes - sizeOfStatements(j.Statements)
	if room < r.limits.bytes/4 {
		return nil, tooLarge(j.Statements[0], "is too long for the checker; check its parts one by one")
	}
	inParts := make([][]Finding, len(j.Statements))
	for _, part := range splitSource(j.Source, room) {
		found, err := r.request(ctx, partOfSource, Job{j.Statements, part})
		if err != nil {
			return nil, err
		}
		for i, f := range found[0] {
			inParts[i] = append(inParts[i], f)
		}
	}
	findings := make([]Finding, len(j.Statements))
	for i, s := range j.Statements {
		findings[i] = combine(s, inParts[i])
	}
	err := settleOpen(j.Statements, findings, func(open []Statement, indexes []int) ([]Finding, error) {
		quotes := make([][]Passage, len(open))
		for i, index := range indexes {
			quotes[i] = findings[index].Quotes
		}
		return r.weigh(ctx, open, quotes, sizeOfSource(j.Source))
	})
	return findings, err
}

// combine returns the finding that follows from those in each part. It has no verdict, but all the quotes, if they
// have to be read together.
func combine(s Statement, inParts []Finding) Finding {
	var quotes []Passage
	var doubted bool
	for _, f := range inParts {
		// Silence in one part says nothing, unless the statement is that the source is silent.
		if f.Quotes == nil && (f.Verdict == Contradicted || s.saysNone() && f.Refuses()) {
			return f
		}
		quotes = append(quotes, f.Quotes...)
		doubted = doubted || f.Refuses() && f.Quotes != nil
	}
	if doubted {
		return Finding{Quotes: quotes}
	}
	if i := slices.IndexFunc(inParts, func(f Finding) bool { return f.Verdict == Supported }); i >= 0 {
		return inParts[i]
	}
	return inParts[0]
}

// weigh checks statements against the text around their quotes, which are from a source of the given size.
func (r *round) weigh(ctx context.Context, open []Statement, quotes [][]Passage, sourceSize int) ([]Finding, error) {
	j := Job{open, excerpts(slices.Concat(quotes...), min(200, r.limits.bytes/20))}
	if half := len(open) / 2; half > 0 && !r.fits(j) {
		first, err := r.weigh(ctx, open[:half], quotes[:half], sourceSize)
		if err != nil {
			return nil, err
		}
		second, err := r.weigh(ctx, open[half:], quotes[half:], sourceSize)
		return append(first, second...), err
	}
	if !r.fits(j) && 2*sizeOfSource(j.Source) > sourceSize { // another search would end here again
		return nil, tooLarge(open[0], "rests on more of the source than the checker can read at once; "+
			"choose a checker with a larger context")
	}
	return r.search(ctx, excerptsOfSource, j)
}

func tooLarge(s Statement, problem string) error {
	message := `the statement "` + text.Shorten(s.String(), 60) + `" ` + problem
	return &model.Error{Fault: model.BadRequest, Message: message}
}
