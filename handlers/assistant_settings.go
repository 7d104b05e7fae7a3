package handlers

import (
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"respool/views/settings"
)

func (h *handlers) assistantChainForm(c echo.Context) (templ.Component, error) {
	chain, err := h.Catalog.AssistantChain(ctx(c))
	shown := settings.AssistantChain{Chosen: chain.Chosen, InUse: chain.Channels, Fixed: chain.Fixed}
	for _, ch := range h.Catalog.Channels() {
		shown.All = append(shown.All, ch.Name)
	}
	return settings.AssistantChainForm(shown), err
}

func (h *handlers) saveAssistantChain(c echo.Context) error {
	values, err := form(c)
	if err != nil {
		return err
	}
	var names []string
	for _, name := range values["channel"] {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if err := h.Catalog.SetAssistantChain(ctx(c), names); err != nil {
		return err
	}
	return h.report(c, settings.ChannelsURL, settings.Notice{Text: "Saved the help assistant's channels."})
}
