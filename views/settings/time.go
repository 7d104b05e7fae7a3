package settings

import (
	"time"

	"respool/views/ui"
)

// span gives a length of time in its largest unit, which needs no time zone.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Hour:
		return ui.Count(max(int(d/time.Minute), 1), "minute")
	case d < day-time.Hour/2:
		return ui.Count(int(d.Round(time.Hour)/time.Hour), "hour")
	default:
		return ui.Count(int(d.Round(day)/day), "day")
	}
}

// lastUse words when something was last used, which is only known to five minutes. It is empty for never.
func lastUse(at int64) string {
	switch {
	case at == 0:
		return ""
	case time.Since(time.UnixMilli(at)) < 6*time.Minute:
		return "Active now"
	default:
		return "Active " + since(at)
	}
}

func since(at int64) string { return span(time.Since(time.UnixMilli(at))) + " ago" }

func expiry(at int64) string {
	if at == 0 {
		return "Never expires"
	}
	return "Expires in " + span(time.Until(time.UnixMilli(at)))
}
