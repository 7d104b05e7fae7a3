package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestTheDefaultDataFolderFollowsTheSystem(t *testing.T) {
	home, other := t.TempDir(), t.TempDir()
	for _, test := range []struct{ goos, variable, value, want string }{
		{"linux", "", "", filepath.Join(home, ".local", "share", "respool")},
		{"linux", "XDG_DATA_HOME", other, filepath.Join(other, "respool")},
		{"freebsd", "XDG_DATA_HOME", "relative", filepath.Join(home, ".local", "share", "respool")},
		{"darwin", "", "", filepath.Join(home, "Library", "Application Support", "respool")},
		{"windows", "LOCALAPPDATA", other, filepath.Join(other, "respool")},
	} {
		env := map[string]string{"HOME": home, "USERPROFILE": home, test.variable: test.value}
		got, err := dataFolder("", test.goos, func(name string) string { return env[name] })
		if err != nil || got != test.want {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}

func TestWithoutAHomeTheDataFolderMustBeChosen(t *testing.T) {
	for _, goos := range []string{"linux", "darwin", "windows"} {
		if _, err := dataFolder("", goos, func(string) string { return "" }); err == nil || !strings.Contains(err.Error(), "--data") {
			t.Errorf("%s: got %v", goos, err)
		}
	}
}
