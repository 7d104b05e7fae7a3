package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"respool/internal/tool"
)

// convert puts an answer into the text and images that every provider takes.
func convert(answer *sdk.CallToolResult) tool.Result {
	result := tool.Result{Failed: answer.IsError}
	var parts []string
	var pages []tool.Source
	binary := func(what, mediaType string, data []byte) {
		if imageType := tool.ImageType(data); imageType != "" && len(data) <= tool.MaxImage {
			result.Images = append(result.Images, tool.Image{MediaType: imageType, Data: data})
			parts = append(parts, fmt.Sprintf("[%s: %s, attached]", what, imageType))
			return
		}
		parts = append(parts, fmt.Sprintf("[%s: %s, %d bytes, cannot be shown]", what, cmp.Or(mediaType, "unknown type"), len(data)))
	}
	for _, content := range answer.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, content.Text)
		case *sdk.ImageContent:
			binary("Image", content.MIMEType, content.Data)
		case *sdk.AudioContent:
			binary("Audio", content.MIMEType, content.Data)
		case *sdk.ResourceLink:
			title := cmp.Or(content.Title, content.Name)
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[Link %s: %s] %s", content.URI, title, content.Description)))
			if strings.HasPrefix(content.URI, "https://") || strings.HasPrefix(content.URI, "http://") {
				pages = append(pages, tool.Source{Title: title, URL: content.URI})
			}
		case *sdk.EmbeddedResource:
			resource := cmp.Or(content.Resource, &sdk.ResourceContents{})
			if utf8.Valid(resource.Blob) && bytes.IndexByte(resource.Blob, 0) < 0 {
				parts = append(parts, fmt.Sprintf("[Resource %s]\n%s%s", resource.URI, resource.Text, resource.Blob))
			} else {
				binary("Resource "+resource.URI, resource.MIMEType, resource.Blob)
			}
		}
	}
	if structured := structuredText(answer); structured != "" {
		parts = append(parts, structured)
	}
	result.Output = cmp.Or(strings.Join(parts, "\n"), "[No output.]")
	if len(pages) > 0 {
		result.Widget = tool.Sources{Items: pages}.Widget()
	}
	return result
}

// structuredText is the structured part of an answer as JSON, unless the content
// already says the same, as the protocol recommends and most servers do.
func structuredText(answer *sdk.CallToolResult) string {
	if answer.StructuredContent == nil {
		return ""
	}
	for _, content := range answer.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			if json.Valid([]byte(content.Text)) || onlyWraps(answer, content.Text) {
				return ""
			}
		case *sdk.ImageContent, *sdk.AudioContent, *sdk.EmbeddedResource:
			return "" // the structured part would repeat it in base64
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(answer.StructuredContent) // it came from JSON
	return strings.TrimSuffix(text.String(), "\n")
}

// onlyWraps reports whether the structured part is one field that holds text.
func onlyWraps(answer *sdk.CallToolResult, text string) bool {
	fields, _ := answer.StructuredContent.(map[string]any)
	for _, value := range fields {
		return len(fields) == 1 && value == text
	}
	return false
}
