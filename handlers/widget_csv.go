package handlers

import (
	"mime"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"respool/internal/thread"
	"respool/store"
	"respool/views/widgets"
)

func (h *handlers) widgetCSV(c echo.Context) error {
	m, err := h.message(c)
	if err != nil {
		return err
	}
	return sendCSV(c, m)
}

// sendCSV serves the table or chart that ?block= carries, in the answer or on a step.
func sendCSV(c echo.Context, m *thread.Message) error {
	var w thread.Widget
	for _, b := range m.Blocks {
		switch {
		case strconv.FormatInt(b.Seq, 10) != c.QueryParam("block"):
		case b.Widget != nil:
			w = b.Widget.Widget
		case b.Tool != nil && b.Tool.Result != nil && b.Tool.Result.Widget != nil:
			w = *b.Tool.Result.Widget
		}
	}
	name, file, ok := widgets.CSV(w)
	if !ok {
		return store.ErrNotFound
	}
	c.Response().Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	return c.Blob(http.StatusOK, "text/csv; charset=utf-8", file)
}
