// Package docs embeds the manual, which the server shows and the help assistant answers from.
package docs

import "embed"

// Pages holds every page of this folder.
//
//go:embed *.md
var Pages embed.FS

// OpenAPI describes the HTTP API.
//
//go:embed openapi.yaml
var OpenAPI string
