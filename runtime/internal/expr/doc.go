// Package expr is the expression language of bodies, rules and prompts: expr's syntax with the meaning that JSON gives
// it, and a library of pure functions. Start with eval.Compile or typecheck.Rule. The work is done in these folders:
//
//	syntax     parses expressions and templates
//	typecheck  finds faults before an expression runs, and what it reads
//	dataflow   follows copies and unchecked values through a definition
//	eval       compiles and runs an expression, and says why a rule is false
//	operators  gives +, ==, in and indexing their meaning
//	functions  is the library; its package comment says how to add a function
//	budget     limits time and memory
package expr
