package catalog

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"respool/internal/config"
)

const (
	draftLifetime = time.Hour
	maxDrafts     = 64
)

// bound is secrets with the only destination that they may go to.
type bound struct {
	secrets
	destination string
}

// drafts keeps, in memory, the secrets of forms that are shown again before they
// are saved. The form carries the draft's id in their place.
type drafts struct {
	mu   sync.Mutex
	held []draft // oldest first
}

type draft struct {
	bound
	id      string
	expires time.Time
}

// hold adds what was typed to what the draft earlier holds for the same destination.
// It returns the new draft's id, which is "" when there is nothing to keep.
func (d *drafts) hold(typed bound, earlier string) (id string, held secrets) {
	if before := d.get(earlier); before.destination == typed.destination {
		held.Key, held.Values = before.Key, maps.Clone(before.Values)
	}
	if typed.Key != "" {
		held.Key = typed.Key
	}
	for name, value := range typed.Values {
		if value != "" {
			if held.Values == nil {
				held.Values = map[string]string{}
			}
			held.Values[name] = value
		}
	}
	if held.empty() {
		return "", held
	}
	id = rand.Text()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.held = append(d.held[max(0, len(d.held)+1-maxDrafts):], draft{bound{held, typed.destination}, id, time.Now().Add(draftLifetime)})
	return id, held
}

func (d *drafts) get(id string) bound {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.held = slices.DeleteFunc(d.held, func(h draft) bool { return time.Now().After(h.expires) })
	if i := slices.IndexFunc(d.held, func(h draft) bool { return h.id == id }); i >= 0 {
		return d.held[i].bound
	}
	return bound{}
}

// Draft names secrets that were typed into a form and are not saved yet.
type Draft struct {
	ID     string
	HasKey bool
	// Names are the headers or variables whose values it holds.
	Names []string
}

func (d *drafts) describe(typed bound, earlier string) Draft {
	id, held := d.hold(typed, earlier)
	return Draft{ID: id, HasKey: held.Key != "", Names: slices.Sorted(maps.Keys(held.Values))}
}

// fill completes the secrets that a form left blank from the first of known that
// has them for the same destination. The field is that of the values.
func fill(typed bound, keepKey bool, field string, known ...bound) (secrets, error) {
	full := secrets{Key: typed.Key, Values: maps.Clone(typed.Values)}
	moved := false
	for _, k := range known {
		if k.destination != typed.destination {
			moved = moved || !k.empty()
			continue
		}
		if keepKey && full.Key == "" {
			full.Key = k.Key
		}
		for name, value := range full.Values {
			if value == "" {
				full.Values[name] = k.Values[name]
			}
		}
	}
	why := ""
	if moved {
		why = "a secret is only sent where it was entered for, and that has changed: "
	}
	if keepKey && full.Key == "" {
		return full, &config.FieldError{Field: "apiKey", Message: why + "enter the key again"}
	}
	for _, name := range slices.Sorted(maps.Keys(full.Values)) {
		if full.Values[name] == "" {
			return full, &config.FieldError{Field: field, Message: why + "enter the value of " + name}
		}
	}
	return full, nil
}
