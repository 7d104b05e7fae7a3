package tour

import (
	_ "embed"
	"time"
)

var (
	//go:embed welcome.md
	welcomeText string
	//go:embed markdown.md
	markdownText string
)

// countTime leaves a person long enough to reload the page or to open another.
const countTime = 650 * time.Millisecond

func welcome(p *player) {
	p.think("**Choosing where to start**\n\nA model's reasoning would stream here, one tap away from its answer. " +
		"Mine is scripted. The first thing to show is that an answer does not depend on the page that asked for it.")
	p.say(welcomeText)
	p.sayAt(countTime, "One, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve.")
	p.say("Each word was on disk before you saw it, so even a crash of the server would have kept it.")
}

func markdown(p *player) {
	p.think("**Picking an example**\n\nThis answer is scripted, and should need code, a table and a formula. " +
		"Retrying with backoff has all three: a short function, a schedule and a geometric sum.")
	p.say(markdownText)
}
