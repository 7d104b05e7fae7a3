package eval

import (
	"encoding/json"

	"respool/internal/thread"
)

// draftRoom is left in a draft for the outcomes and checks that a person adds.
const draftRoom = 256 << 10

// Fitted leaves out as much of the recording as it takes for the case to be stored: first the oldest of the earlier
// messages, then the last results, then the last of the prompt's files. notes tell a person what is missing.
func (s Spec) Fitted() (fitted Spec, notes []string) {
	over := encodedSize(s) - (MaxCaseSize - draftRoom)
	cut := func(note string, left func() bool, drop func() int) {
		if over > 0 && left() {
			notes = append(notes, "The conversation is too large for a case, so "+note)
		}
		for over > 0 && left() {
			over -= drop()
		}
	}
	cut("its oldest messages are left out.", func() bool { return len(s.History) > 0 }, func() (size int) {
		// A history begins with a person's message.
		for ; size == 0 || len(s.History) > 0 && s.History[0].Role != thread.RoleUser; s.History = s.History[1:] {
			size += encodedSize(s.History[0])
		}
		return size
	})
	cut("the last results of tools are left out.", func() bool { return len(s.Recorded) > 0 }, func() int { return dropLast(&s.Recorded) })
	cut("some of the prompt's files are left out.", func() bool { return len(s.Files) > 0 }, func() int { return dropLast(&s.Files) })
	return s, notes
}

func dropLast[T Call | File](list *[]T) (size int) {
	last := len(*list) - 1
	size, *list = encodedSize((*list)[last]), (*list)[:last]
	return size
}

func encodedSize[T Spec | Turn | Call | File](value T) int {
	data, _ := json.Marshal(value) // Validate refuses what does not encode
	return len(data)
}
