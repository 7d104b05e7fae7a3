package handlers

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"respool/internal/eval"
)

// caseImportRoute takes a larger body than other routes.
const caseImportRoute = "/api/storage/test-cases/import"

func (h *handlers) evalAPIRoutes(g *echo.Group) {
	g.GET("/health", h.apiEvalHealth)
	g.GET("/targets", h.apiTargets)
	g.GET("/compare", h.apiCompare)

	g.GET("/test-cases", h.apiCases)
	g.POST("/test-cases", h.apiCreateCase)
	g.POST("/test-cases/bulk", h.apiBulkCases)
	g.POST("/test-cases/import", h.apiImportCases)
	g.GET("/test-cases/export", h.apiExportCases)
	g.POST("/test-cases/draft", h.apiDraftCase)
	g.POST("/test-cases/:id", h.apiCreateCase)
	g.GET("/test-cases/:id", h.apiCase)
	g.PUT("/test-cases/:id", h.apiChangeCase)
	g.DELETE("/test-cases/:id", h.apiDeleteCase)
	g.GET("/test-cases/:id/versions", h.apiCaseVersions)
	g.GET("/test-cases/:id/versions/:version", h.apiCaseVersion)

	g.GET("/benchmarks", h.apiBenchmarks)
	g.POST("/benchmarks", h.apiCreateBenchmark)
	g.POST("/benchmarks/:id", h.apiCreateBenchmark)
	g.GET("/benchmarks/:id", h.apiBenchmark)
	g.PUT("/benchmarks/:id", h.apiChangeBenchmark)
	g.DELETE("/benchmarks/:id", h.apiDeleteBenchmark)
	g.POST("/benchmarks/:id/execute", h.apiExecute)
	g.POST("/benchmarks/:id/cancel", h.apiCancelOfBenchmark)

	g.GET("/evaluation-runs", h.apiEvalRuns)
	g.POST("/evaluation-runs", h.apiExecute)
	g.GET("/evaluation-runs/:id", h.apiEvalRun)
	g.DELETE("/evaluation-runs/:id", h.apiDeleteEvalRun)
	g.GET("/evaluation-runs/:id/events", h.apiEvalRunEvents)
	g.POST("/evaluation-runs/:id/cancel", h.apiCancelEvalRun)
	g.GET("/evaluation-runs/:id/reports", h.apiRunReports)

	g.GET("/runs", h.apiReports)
	g.GET("/runs/by-test-case/:case", h.apiReports)
	g.GET("/runs/by-benchmark/:benchmark", h.apiReports)
	g.GET("/runs/by-benchmark-run/:benchmark/:id", h.apiRunReports)
	g.POST("/runs", h.apiFileReport)
	g.POST("/runs/:id", h.apiFileReport)
	g.GET("/runs/:id", h.apiReport)
	g.PUT("/runs/:id", h.apiChangeReport)
	g.PATCH("/runs/:id", h.apiChangeReport)
	g.DELETE("/runs/:id", h.apiDeleteReport)
}

func (h *handlers) apiEvalHealth(c echo.Context) error {
	return answer(c, http.StatusOK, map[string]string{"status": "ok", "judge": h.Evals.Judge()}, h.Evals.Health(ctx(c)))
}

func (h *handlers) apiTargets(c echo.Context) error {
	offers, err := h.Evals.Targets(ctx(c))
	return answer(c, http.StatusOK, map[string][]eval.Offer{"targets": offers}, err)
}

// answer sends a value unless there is an error.
func answer[T any](c echo.Context, status int, value T, err error) error {
	if err != nil {
		return err
	}
	return c.JSON(status, value)
}

func answerDeleted(c echo.Context, err error) error {
	return answer(c, http.StatusOK, map[string]bool{"deleted": true}, err)
}

// answerList sends {name: items, total}.
func answerList[T any](c echo.Context, name string, items []T, total int) error {
	list, err := json.Marshal(append([]T{}, items...))
	count, _ := json.Marshal(total) // a number always encodes
	return answer(c, http.StatusOK, map[string]json.RawMessage{name: list, "total": count}, err)
}

// answerPage sends the part of a list that the query asks for, and by default all of it.
func answerPage[T any](c echo.Context, name string, all []T, err error) error {
	if err != nil {
		return err
	}
	from, size, err := window(c, len(all))
	if err != nil {
		return err
	}
	rest := all[min(from, len(all)):]
	return answerList(c, name, rest[:min(size, len(rest))], len(all))
}

func window(c echo.Context, defaultSize int) (from, size int, err error) {
	const most = 1 << 30
	first, err := number("from", c.QueryParam("from"), 0)
	if err != nil {
		return 0, 0, err
	}
	count, err := number("size", c.QueryParam("size"), int64(defaultSize))
	return int(min(first, most)), int(min(count, most)), err
}

func commaList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// fields is a JSON object whose members are yet to be read.
type fields map[string]json.RawMessage

// overlay returns a value with the given fields in the place of its own.
func overlay[T any](value T, given fields) (T, error) {
	var all fields
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	if err == nil {
		maps.Copy(all, given)
		data, err = json.Marshal(all)
	}
	if err != nil {
		return value, err
	}
	return decodeBody[T](data)
}
