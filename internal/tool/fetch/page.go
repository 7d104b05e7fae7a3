package fetch

import (
	"bytes"
	"context"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"respool/internal/tool"
)

// page is a response in the form that a model can use.
type page struct {
	title, text string
	images      []tool.Image
}

func read(ctx context.Context, body []byte, contentType string, from *url.URL) (page, error) {
	sniffed, _, _ := mime.ParseMediaType(http.DetectContentType(body))
	mediaType, _, _ := mime.ParseMediaType(contentType)
	if mediaType == "" {
		mediaType = sniffed
	}
	imageType := tool.ImageType(body)
	switch {
	case mediaType == "text/html" || mediaType == "application/xhtml+xml":
		return readHTML(ctx, decode(body, contentType), from)
	case imageType != "" && len(body) > tool.MaxImage:
		return page{}, fmt.Errorf("the image is over the limit of %d MB", tool.MaxImage>>20)
	case imageType != "":
		return page{
			text:   fmt.Sprintf("An image (%s, %d bytes).", imageType, len(body)),
			images: []tool.Image{{MediaType: imageType, Data: body}},
		}, nil
	case strings.HasPrefix(mediaType, "text/") || strings.HasPrefix(sniffed, "text/"):
		return page{text: decode(body, contentType)}, nil
	}
	return page{}, fmt.Errorf("it is %s, and only pages, text and images can be read", mediaType)
}

func decode(body []byte, contentType string) string {
	// Without a declared charset the guess goes by the first kilobyte alone, and
	// is Windows-1252 if that is ASCII.
	if encoding, _, certain := charset.DetermineEncoding(body, contentType); certain || !isUTF8(body) {
		if decoded, err := encoding.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	return strings.ToValidUTF8(string(bytes.TrimPrefix(body, []byte("\uFEFF"))), "\uFFFD")
}

// isUTF8 overlooks a last character that the size limit cut in two.
func isUTF8(body []byte) bool {
	if len(body) > maxBody {
		body = bytes.TrimRightFunc(body, func(r rune) bool { return r == utf8.RuneError })
	}
	return utf8.Valid(body)
}
