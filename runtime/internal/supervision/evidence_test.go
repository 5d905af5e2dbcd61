package supervision

import (
	"fmt"
	"testing"
)

// What a worker does before it reports.
type action func(*actor)

func runs(command, output string) action { return func(a *actor) { a.ran(command, output) } }

func runsInVain(command, message string) action { return func(a *actor) { a.failed(command, message) } }

func uses(tool string, input fields, response any) action {
	return func(a *actor) { a.used(tool, input, response) }
}

func readsA(a *actor) { a.reads("a.go", 3, "x = 1\ny = 2\n") }

func editsA(a *actor) { a.edits("a.go", 3, "-x = 1", "+x = 5") }

// What the gates say of a citation, after "C1 cites ... but ".
const (
	gatherIt   = ". Gather it, or cite what you did."
	neverRan   = "you never ran it" + gatherIt
	neverRead  = "you never read it" + gatherIt
	runItAlone = ". Run it alone, in the foreground."
	hidden     = "its exit code was hidden, as by || true, a pipe or a later command" + runItAlone
	stale      = "that is stale: it is from before your last edit. Run or read it again."
)

func exitedWith(code int) string {
	const advice = `Make it pass, or give the claim that code as "exit" and say so in its text.`
	return fmt.Sprintf("it exited with %d. %s", code, advice)
}

func readOnly(lines string) string {
	return "you did not read those lines (you read " + lines + "). Read them, or mend the range."
}

func refusalOf(evidence, fault string) string { return "block: C1 cites " + evidence + " but " + fault }

func misquoted(quote string) string {
	return `block: C1 quotes "` + quote + `" but that is not in what its evidence returned. ` +
		"Quote its exact words, with no secret in them."
}

const authTests = "cmd:go test ./auth"

// reportAfter returns a new worker after some actions, and what the gates answer to its one claim.
func reportAfter(main *actor, evidence, more string, actions ...action) (worker *actor, task, answer string) {
	task = fmt.Sprint("T", main.agents)
	worker = main.starts("worker", unreviewedTask(task))
	for _, do := range actions {
		do(worker)
	}
	return worker, task, worker.stops(reportOf(task, claim("It holds", evidence, more)))
}

func TestEvidenceThatWasGatheredPasses(t *testing.T) {
	main := newSession(t).begin("orchestrator")
	passes := func(evidence, more string, actions ...action) {
		t.Helper()
		worker, task, answer := reportAfter(main, evidence, more, actions...)
		equal(t, answer, "")
		equal(t, worker.returns("completed"), "conductor: "+task+": done, asserted (C1 asserted)")
	}
	passes(authTests, quoting("ok"),
		editsA,
		runs("cd "+project+" && timeout 60 go test './auth' 2>&1", "ok  auth"),
		runs("go test ./x > /tmp/log", ""))
	passes(authTests, quoting("3 passed"), runs("PATH=$PATH:/go go test ./auth", "\x1b[32m3 passed\x1b[0m"))
	passes(authTests, `,"exit":1`+quoting("FAIL"), runsInVain("cd auth && go test ./auth", "Exit code 1\nFAIL"))
	passes("cmd:git log | head -3", quoting("Fix  it"), runs("git log | head -3", "Fix\nit"))

	passes("file:a.go#L3-L4", quoting("y = 2"), readsA)
	passes("file:a.go#L3", quoting("x = 5"), readsA, editsA)
	passes("file:./s/b.go#L11-L12", quoting("two"), runs("cd s && sed -n 11,20p b.go", "one\ntwo\n"))
	passes("file:s/b.go#L7", quoting("two"), runs("grep -rn two .", "./a.go:1:two\n./s/b.go:7:x:1:two\n"))
	passes("file:s/b.go#L7", quoting("two"), uses("Grep", fields{"path": "s"}, fields{"content": "s/b.go:7:two"}))
	passes("file:s/b.go", quoting("two"), runs("grep -r two .", "./a.go:one two\n./s/b.go:two\n"))
	passes("file:c.go", quoting("three"), runs("cat > c.go <<END\nthree\nEND", ""))

	passes("url:https://example.com/a#b", quoting("Hello"),
		uses("WebFetch", fields{"url": "https://example.com/a/"}, fields{"code": 200, "result": "Hello"}))
	passes("url:https://example.com/a", quoting("Hello"), runs("curl -s https://example.com/a | head", "Hello"))
	passes("mcp:query", quoting("3 rows"), uses("mcp__db__query", fields{}, []fields{{"text": "3 rows"}}))
}

func TestEvidenceThatWasNotGatheredIsRefused(t *testing.T) {
	main := newSession(t).begin("orchestrator")
	refused := func(evidence, more, fault string, actions ...action) {
		t.Helper()
		_, _, answer := reportAfter(main, evidence, more, actions...)
		equal(t, answer, refusalOf(evidence, fault))
	}
	testsPassed := runs("go test ./auth", "ok  auth")
	testsFailed := runsInVain("cd auth && go test ./auth", "Exit code 1\nFAIL")
	testsGave := func(response fields) action { return uses("Bash", fields{"command": "go test ./auth"}, response) }

	refused(authTests, "", neverRan)
	refused(authTests, "", neverRan, runs("echo go test ./auth", "go test ./auth"))
	refused(authTests, "", "you never ran it (you ran go test ./auth -run None)"+gatherIt,
		runs("go test ./auth -run None", "ok"))
	refused("cmd:ALL=1 ./t.sh", "", "you never ran it (you ran ./t.sh)"+gatherIt, runs("SKIP=1 ./t.sh", "ok"))
	refused("cmd:wc -l < a", "", "you never ran it (you ran wc -l)"+gatherIt, runs("wc -l < b", "1"))

	refused(authTests, "", hidden, runs("go test ./auth || true", "FAIL"))
	refused(authTests+" | tail", "", hidden, runs("go test ./auth | tail", "FAIL"))
	refused("cmd:diff a b", "", hidden, runs("diff a b | head", "1c1"))
	refused(authTests, `,"exit":1`, hidden, runsInVain("make && go test ./auth", "Exit code 1"))
	refused(authTests, "", hidden, testsGave(fields{"future": 1}))
	refused(authTests, "", "you only started it in the background, which is no result"+runItAlone,
		testsGave(fields{"stdout": "", "backgroundTaskId": "b"}))

	refused(authTests, "", exitedWith(1), testsPassed, testsFailed)
	refused(authTests, `,"exit":1`, exitedWith(0), testsPassed)
	refused("cmd:cd a && ./t.sh", "", exitedWith(1),
		runsInVain("cd a && ./t.sh", "Exit code 1"), runs("cd b && ./t.sh", "ok"))
	refused("cmd:grep x a", "", exitedWith(1),
		uses("Bash", fields{"command": "grep x a"}, fields{"stdout": "", "exitMeaning": "no_match"}))

	refused(authTests, "", stale, testsPassed, editsA)
	refused(authTests, "", stale, runs("go test ./auth && sed -i s/a/b/ a.go", "ok"))
	refused("file:a.go#L3", "", stale, readsA, runs("sed -i s/1/2/ *.go", ""))
	refused("file:a.go", quoting("x = 1"), stale, readsA, editsA)

	refused("file:a.go#L3-L5", "", readOnly("L3-L4"), readsA)
	refused("file:a.go#L4-L3", "", readOnly("L3-L4"), readsA)
	refused("file:b.go#L1-L3", "", readOnly("L1-L2"), runs("cat b.go", "one\ntwo\n"))
	refused("file:b.go", "", neverRead, readsA, runs("cat b.go | wc -l", "2"), runs("cat b.go || true", "No such file"))

	refused("url:https://example.com/a", "", "you never fetched it with success"+gatherIt,
		uses("WebFetch", fields{"url": "https://example.com/a"}, fields{"code": 404}))
	refused("mcp:mcp__other__query", "", "you never called it"+gatherIt, uses("mcp__db__query", fields{}, "{}"))
	refused("decision:D1", "", "no person decided it"+gatherIt)
	refused("claim:T0/C1", "", "no sub-agent of yours reported it"+gatherIt)

	_, _, answer := reportAfter(main, "run:go test", "")
	startsWith(t, answer, "block: Your report is not usable: report.claims[0].evidence[0]")
}

func TestAQuoteMustBeInWhatTheEvidenceReturned(t *testing.T) {
	main := newSession(t).begin("orchestrator")
	refused := func(evidence, quote string, do action) {
		t.Helper()
		_, _, answer := reportAfter(main, evidence, quoting(quote), do)
		equal(t, answer, misquoted(quote))
	}
	refused(authTests, "ok", runs("go test ./auth", "broken token"))
	refused(authTests, "ok", runs("go test ./auth && echo ok", "no test files\nok"))
	refused("file:a.go#L3", "y = 2", readsA)
}

func TestWhatAScriptShowedIsHeldToTheFiles(t *testing.T) {
	dir := t.TempDir()
	writeFile(dir+"/a.go", "one\ntwo\n")
	writeFile(dir+"/b.go", "three\n")
	worker := newSession(t).begin("orchestrator").starts("worker", unreviewedTask("T1"))
	worker.ran("cd "+dir+"; cat *.go; echo; grep -n three b.go", "one\ntwo\nthree\n\n1:three\n")
	worker.ran("cat "+dir+"/c.go | head", "cat: no such file")
	writeFile(dir+"/b.go", "four\n")

	citing := func(evidence, more string) string { return reportOf("T1", claim("It holds", evidence, more)) }
	absent, changed, unchanged := "file:"+dir+"/c.go#L1", "file:"+dir+"/b.go", "file:"+dir+"/a.go#L2"
	equal(t, worker.stops(citing(absent, "")), refusalOf(absent, neverRead))
	equal(t, worker.stops(citing(changed, quoting("three"))), refusalOf(changed, stale))
	equal(t, worker.ends(citing(unchanged, quoting("two"))), "conductor: T1: done, asserted (C1 asserted)")
}
