//go:build unix

package files_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"respool/internal/tool"
	"respool/internal/tool/tooltest"
)

func (w workspace) refusesEverywhere(t *testing.T, path, want string) {
	t.Helper()
	args := fmt.Sprintf(`{"path":%q,"pattern":"secret","content":"x","old_string":"secret","new_string":"x"}`, path)
	for _, each := range []tool.Tool{w.read, w.list, w.search, w.write, w.edit} {
		tooltest.Refused(t, each, args, want)
	}
}

func TestNothingOutsideTheFolderIsWithinReach(t *testing.T) {
	w := newWorkspace(t, map[string]string{"../project-2/secret": "secret"})
	must(t, os.Symlink("../project-2", w.path("dir-link")))
	must(t, os.Symlink(w.path("../project-2/secret"), w.path("file-link")))
	must(t, os.Symlink("../project-2/new", w.path("dangling")))
	for _, path := range []string{
		"..", "../project-2/secret", "a/../../project-2/secret", w.path("../project-2/secret"),
		"dir-link", "dir-link/secret", "dir-link/new/deeper", "file-link", "dangling", "../project-2/secret/below",
	} {
		w.refusesEverywhere(t, path, "outside the workspace")
	}
	equal(t, tooltest.Run(t, w.search, `{"pattern":"secret"}`).Output, "No matches.\n")
	equal(t, tooltest.Run(t, w.list, `{}`).Output, "dangling (link)\ndir-link (link)\nfile-link (link)\n")
	w.holds(t, "../project-2/secret", "secret")
}

func TestForbiddenPathsInsideTheFolderAreOutOfReach(t *testing.T) {
	w := newWorkspace(t, map[string]string{"data/token": "secret", "respool.yaml": "secret", "database.md": "fine"})
	must(t, os.Symlink("data", w.path("alias")))
	must(t, os.Symlink("data/new", w.path("dangling")))
	must(t, os.Link(w.path("respool.yaml"), w.path("hard")))
	for _, path := range []string{"data", "data/token", "data/new/deeper", "DATA/token", "alias/token", "dangling", "respool.yaml", "hard", w.path("data/token")} {
		w.refusesEverywhere(t, path, "Respool's own")
	}
	equal(t, tooltest.Run(t, w.search, `{"pattern":"secret|fine"}`).Output, "database.md:1:fine\n")
	equal(t, tooltest.Run(t, w.list, `{}`).Output, "alias (link)\ndangling (link)\ndatabase.md\n")

	open(t, w.dir, w.path("alias")).refusesEverywhere(t, "data/token", "Respool's own")
	open(t, w.path("data"), w.dir).refusesEverywhere(t, "token", "Respool's own")
}

func TestAConfigFileCannotBeCreated(t *testing.T) {
	newWorkspace(t, nil).refusesEverywhere(t, "respool.yaml", "Respool's own")
}

func TestAbsolutePathsAndLinksWorkInsideTheFolder(t *testing.T) {
	w := newWorkspace(t, map[string]string{"real.txt": "one\n"})
	must(t, os.Symlink(w.path("real.txt"), w.path("link")))
	must(t, os.Symlink("project", w.path("../shortcut")))
	linked := open(t, w.path("../shortcut"))
	for _, path := range []string{"link", w.path("real.txt"), linked.path("real.txt")} {
		equal(t, tooltest.Run(t, linked.read, fmt.Sprintf(`{"path":%q}`, path)).Output, "1\tone\n")
	}

	result := tooltest.Run(t, w.write, `{"path":"link","content":"two\n"}`)
	equal(t, tooltest.Data[tool.Diff](t, result.Widget, "diff").Path, "real.txt")
	w.holds(t, "real.txt", "two\n")
	w.holds(t, "link", "two\n")
}

func TestPipesAndLinkLoopsDoNotHang(t *testing.T) {
	w := newWorkspace(t, nil)
	must(t, syscall.Mkfifo(w.path("pipe"), 0o600))
	must(t, os.Symlink("loop", w.path("loop")))
	w.refusesEverywhere(t, "pipe", "not a")
	w.refusesEverywhere(t, "loop", "too many links")
	equal(t, tooltest.Run(t, w.search, `{"pattern":"x"}`).Output, "No matches.\n")
}

func TestAWriteReplacesTheFileWholeAndKeepsItsMode(t *testing.T) {
	w := newWorkspace(t, map[string]string{"run.sh": "old\n"})
	must(t, os.Chmod(w.path("run.sh"), 0o775))
	before, err := os.Stat(w.path("run.sh"))
	must(t, err)
	tooltest.Run(t, w.write, `{"path":"run.sh","content":"new\n"}`)
	after, err := os.Stat(w.path("run.sh"))
	must(t, err)
	equal(t, after.Mode(), 0o775)
	equal(t, os.SameFile(before, after), false)
	equal(t, tooltest.Run(t, w.list, `{}`).Output, "run.sh\n")
}

func TestANameCannotFakeALineOfTheList(t *testing.T) {
	w := newWorkspace(t, map[string]string{"a\nb": ""})
	equal(t, tooltest.Run(t, w.list, `{}`).Output, `"a\nb"`+"\n")
}
