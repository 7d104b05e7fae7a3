package handlers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"respool/internal/thread"
	"respool/store"
)

// eventRows is how many rows of the log a stream reads at a time.
const eventRows = 256

// apiEvents streams every event of a thread, from Last-Event-ID or ?after=, until the thread is deleted.
func (h *handlers) apiEvents(c echo.Context) error {
	id := c.Param("id")
	after, err := number("Last-Event-ID", cmp.Or(c.Request().Header.Get("Last-Event-ID"), c.QueryParam("after")), 0)
	if err != nil {
		return err
	}
	signal := h.Store.Wakes.Watch(id, store.TopicSettings)
	defer signal.Close()
	if _, err := h.Store.Thread(ctx(c), id); err != nil {
		return err
	}
	out := beginEvents(c, http.StatusOK)
	defer out.close()
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()

	for {
		t, err := h.Store.Thread(ctx(c), id)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		var events []thread.Event
		if err == nil && t.Seq > after {
			events, err = h.Store.Events(ctx(c), id, after, eventRows)
		}
		if err != nil {
			return err
		}
		if out.send(func() error { return writeEvents(out, events, writeThreadEvent) }) != nil {
			return nil //nolint:nilerr // the client has gone
		}
		if len(events) > 0 {
			if after = events[len(events)-1].Seq; after < t.Seq {
				continue
			}
		}
		select {
		case <-signal.C:
		case <-beat.C:
		case <-h.Closing:
			return nil
		case <-ctx(c).Done():
			return nil
		}
	}
}

// writeEvents writes a comment when there are none, which shows that the stream is alive.
func writeEvents[E any](w io.Writer, events []E, write func(io.Writer, E) error) error {
	if len(events) == 0 {
		_, err := io.WriteString(w, ":\n\n")
		return err
	}
	for _, e := range events {
		if err := write(w, e); err != nil {
			return err
		}
	}
	return nil
}

// writeData ends an event with its JSON.
func writeData[E any](w io.Writer, event E) error {
	data, err := json.Marshal(event)
	if err == nil {
		_, err = fmt.Fprintf(w, "data: %s\n\n", data)
	}
	return err
}

func writeThreadEvent(w io.Writer, e thread.Event) error {
	if _, err := fmt.Fprintf(w, "id: %d\n", e.Seq); err != nil {
		return err
	}
	return writeData(w, e)
}
