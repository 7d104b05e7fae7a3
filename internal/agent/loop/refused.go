package loop

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"respool/internal/attach"
	"respool/internal/llm"
	"respool/internal/thread"
)

// adviceFiles ends the error of an answer whose model refused an attachment. It
// is also how later answers know to leave that attachment out.
const adviceFiles = "Choose a model that takes the attached files, or send another message to go on without them."

var namesFiles = regexp.MustCompile(`(?i)image|vision|multi-?modal|pdf|document|\bfiles?\b|content must be a string`)

// blamesFiles counts a 500 too, which is how some local servers refuse an image.
func blamesFiles(e *llm.Error) bool {
	return (e.Class == llm.ClassInvalid || e.Status == http.StatusInternalServerError) && namesFiles.MatchString(e.Message)
}

// hasMedia reports whether a person attached an image or a PDF to any of the messages.
func hasMedia(messages []*thread.Message) bool {
	return slices.ContainsFunc(messages, func(m *thread.Message) bool { return slices.ContainsFunc(m.Attachments, isMedia) })
}

func isMedia(a thread.Attachment) bool {
	kind := attach.KindOf(a.MediaType)
	return kind == attach.KindImage || kind == attach.KindPDF
}

// refusedMedia holds the blobs that the model of a call has refused: those
// attached between its last answer and a refusal. Sent again, they would fail every later turn.
func refusedMedia(earlier []*thread.Message, call *thread.ModelCall) map[string]bool {
	blobs, refused := map[string]bool{}, false
	for _, m := range slices.Backward(earlier) {
		if last := m.LastCall(); last != nil && last.Channel == call.Channel && last.Model == call.Model {
			refused = strings.HasSuffix(m.Error, adviceFiles) || refused && last.End == nil
		}
		for _, a := range m.Attachments {
			if _, newer := blobs[a.Blob]; !newer {
				blobs[a.Blob] = refused && isMedia(a)
			}
		}
	}
	return blobs
}
