package wire

import (
	"cmp"
	"encoding/base64"
	"net/http"

	"respool/internal/llm"
)

// MediaType returns a file's type, going by its bytes when it was not given.
func MediaType(file llm.File) string {
	if file.MediaType != "" {
		return file.MediaType
	}
	return http.DetectContentType(file.Data)
}

// DataURL returns a file as a data: URL.
func DataURL(file llm.File) string {
	return "data:" + MediaType(file) + ";base64," + base64.StdEncoding.EncodeToString(file.Data)
}

// DocumentName returns a PDF's name, which providers insist on.
func DocumentName(file llm.File) string { return cmp.Or(file.Name, "document.pdf") }
