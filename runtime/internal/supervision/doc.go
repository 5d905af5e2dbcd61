// Package supervision records what the agents of a Claude Code run do, and lets no claim of theirs travel up unchecked.
//
// Start at Supervisor.Hook, in hook.go. It reads one event of Claude Code's, hands it to a handler, and appends what
// the handler found to the ledger. Each hook is a process of its own, so the ledger is its only memory.
//
//   - Handlers: session.go, dispatch.go, tool_calls.go, report.go and endings.go.
//   - What a tool showed or changed is stored by record*.go, and a report's citations are looked up in that by
//     evidence*.go. review.go and audit.go add the verdicts.
//   - The gates are definitions, not Go. facts*.go gather what they see, and gates.go runs them.
//   - A finished or running session is read with Load, in run.go; then see trace.go, outline.go and inbox.go.
package supervision
