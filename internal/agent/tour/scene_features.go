package tour

import _ "embed" // for the scenes' texts

// These scenes only lead to features, which work as they are without a model.
var (
	//go:embed recordings.md
	recordingsText string
	//go:embed evals.md
	evalsText string
	//go:embed voice.md
	voiceText string
)

func recordings(p *player) { p.say(recordingsText) }

func evals(p *player) {
	p.think("An answer with a step behind it makes a better test.")
	p.act(read(mended))
	p.say(evalsText)
}

func voice(p *player) { p.say(voiceText) }
