package tour

import (
	"respool/internal/thread"
)

const (
	testCommand = "go test -v ./cart"
	failingRun  = "=== RUN   TestEmptyCart\n\x1b[32m--- PASS\x1b[0m: TestEmptyCart\n=== RUN   TestDiscount\n" +
		"    total_test.go:21: got 1000, want 850\n\x1b[1;31m--- FAIL\x1b[0m: TestDiscount\n\x1b[1;31mFAIL\x1b[0m  shop/cart  0.004s\n"
	passingRun = "=== RUN   TestEmptyCart\n\x1b[32m--- PASS\x1b[0m: TestEmptyCart\n=== RUN   TestDiscount\n" +
		"\x1b[32m--- PASS\x1b[0m: TestDiscount\n\x1b[1;32mok\x1b[0m    shop/cart  0.003s\n"
	source = `// Total is the price in cents.
func Total(sum, percent int) int {
	off := sum * (percent / 100)
	return sum - off
}
`
	mended = `// Total is the price in cents.
func Total(sum, percent int) int {
	off := sum * percent / 100
	return sum - off
}
`
	patch = `--- a/cart/total.go
+++ b/cart/total.go
@@ -12,5 +12,5 @@
 // Total is the price in cents.
 func Total(sum, percent int) int {
-	off := sum * (percent / 100)
+	off := sum * percent / 100
 	return sum - off
 }
`
)

func work(p *player) {
	p.say("Here is a scripted agent mending a failing test. The project is made up, and nothing really runs. "+
		"Open **Show thinking** to follow each step.", checklist(0, "active"))
	p.think("The failure should say where to look, so the tests come first.")
	p.act(test(failingRun, 1, checklist(1, "active")))
	p.think("A discount of 15% took nothing off. That smells of integer division.")
	p.act(read(source, checklist(2, "active")))
	p.say("`percent / 100` is an integer division, so every discount under 100% becomes zero. " +
		"An edit needs your approval, and the run waits for it as long as it takes, even across a restart.")

	edit := pretence{tool: "edit_file", title: "Edit cart/total.go", then: []thread.Payload{checklist(3, "active")},
		widget: widget("diff", map[string]string{"path": "cart/total.go", "patch": patch})}
	request := thread.ApprovalRequest{Type: thread.ApproveTool, Title: "Edit cart/total.go (pretend)"}
	if !p.ask(edit, request, func(thread.ApprovalDecision) pretence { return edit }).Allow {
		p.say("You denied the edit, so it was not made. A model is told so, with your reason, and can try another way.", checklist(2, "failed"))
		return
	}
	p.act(test(passingRun, 0, checklist(4, "")))
	p.say("The tests pass. Every step keeps its command, output or diff, so you can check the work later.")
}

func test(output string, exitCode int, then thread.Payload) pretence {
	return pretence{tool: "shell", title: "Run " + testCommand, code: testCommand, live: output, failed: exitCode != 0, then: []thread.Payload{then},
		widget: terminal(testCommand, output, exitCode)}
}

func terminal(command, output string, exitCode int) thread.Widget {
	return widget("terminal", struct {
		Command  string `json:"command"`
		Output   string `json:"output"`
		ExitCode int    `json:"exitCode"`
	}{command, output, exitCode})
}

func read(content string, then ...thread.Payload) pretence {
	return pretence{tool: "read_file", title: "Read cart/total.go", then: then, widget: widget("file", struct {
		Path      string `json:"path"`
		Content   string `json:"content"`
		StartLine int    `json:"startLine"`
	}{"cart/total.go", content, 12})}
}

// checklist has so many items done, and the next in the given state.
func checklist(done int, next string) thread.ShowWidget {
	type item struct {
		Text   string `json:"text"`
		Status string `json:"status,omitempty"`
	}
	items := []item{{Text: "Run the tests"}, {Text: "Find the cause"}, {Text: "Fix it"}, {Text: "Run the tests again"}}
	for i := range items {
		if i < done {
			items[i].Status = "done"
		} else if i == done {
			items[i].Status = next
		}
	}
	return thread.ShowWidget{Key: "plan", Widget: widget("checklist", struct {
		Title string `json:"title"`
		Items []item `json:"items"`
	}{"To do", items})}
}
