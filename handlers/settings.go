package handlers

import "github.com/labstack/echo/v4"

func (h *handlers) settingsRoutes(_ *echo.Group) {}
