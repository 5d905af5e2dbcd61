package model

import "context"

type occasionKey struct{}

// Within adds a part, such as "repeat 2", to the occasion of the requests that are made under ctx.
func Within(ctx context.Context, part string) context.Context {
	if outer := Occasion(ctx); outer != "" {
		part = outer + ", " + part
	}
	return context.WithValue(ctx, occasionKey{}, part)
}

// Occasion tells apart requests that are alike, and are each owed an answer of their own. It does not depend on which
// of them comes first, so a recording gives each one the answer that it had.
func Occasion(ctx context.Context) string {
	occasion, _ := ctx.Value(occasionKey{}).(string)
	return occasion
}
