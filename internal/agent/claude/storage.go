package claude

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"respool/internal/agent/external"
)

// storage opens the folder in which the program keeps its sessions. Its protocol has no way to
// erase a session or to read its tasks.
func storage(t external.Target) (*os.Root, error) {
	dir := t.Getenv("CLAUDE_CONFIG_DIR")
	if home := cmp.Or(t.Getenv("HOME"), t.Getenv("USERPROFILE")); dir == "" && home != "" {
		dir = filepath.Join(home, ".claude")
	}
	if !filepath.IsAbs(dir) {
		return nil, fs.ErrNotExist
	}
	return os.OpenRoot(dir)
}

// storedTasks reads the task list that a session had when its last process ended.
func storedTasks(t external.Target, session string) (list taskList) {
	root, err := storage(t)
	if err != nil {
		return nil
	}
	defer root.Close()
	names, _ := fs.Glob(root.FS(), path.Join("tasks", session, "*.json")) // the pattern is valid
	for _, name := range names {
		data, _ := root.ReadFile(name)
		if found := decode[task](data); found.ID != "" {
			list = append(list, found)
		}
	}
	slices.SortFunc(list, func(a, b task) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	return list
}

// DeleteSession implements external.Deleter.
func (Adapter) DeleteSession(_ context.Context, t external.Target) error {
	if err := uuid.Validate(t.Session); err != nil {
		return err
	}
	root, err := storage(t)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	for _, pattern := range []string{"projects/*/" + t.Session + ".jsonl", "projects/*/" + t.Session, "*/" + t.Session} {
		names, globErr := fs.Glob(root.FS(), pattern)
		err = errors.Join(err, globErr)
		for _, name := range names {
			err = errors.Join(err, root.RemoveAll(name))
		}
	}
	return err
}
