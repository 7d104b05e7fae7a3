package settings

import (
	"slices"
	"strings"

	"respool/internal/account"
)

// personal lists the addresses in Settings that concern only the person who opens them. All the others are for admins.
var personal = []string{SharesURL, DevicesURL, NotificationsURL, ImportURL, ExportURL}

// Personal reports whether a path is, or is below, an address that every member may use.
func Personal(path string) bool {
	return slices.ContainsFunc(personal, func(url string) bool { return strings.HasPrefix(path+"/", url+"/") })
}

// SectionsOf lists the sections that a person may open.
func SectionsOf(p account.Person) []Option {
	return slices.DeleteFunc(slices.Clone(sections), func(s Option) bool { return !p.IsAdmin() && !Personal(s.Value) })
}
