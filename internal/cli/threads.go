package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"respool/internal/api"
	"respool/internal/cli/screen"
	"respool/internal/thread"
)

// threadPage is the most threads that the server lists at once.
const threadPage = 500

func threadsCommand(p Program) *cobra.Command {
	var filter api.ThreadFilter
	var limit uint
	cmd := &cobra.Command{
		Use:   "threads",
		Short: "List threads, pinned first and then newest",
		Example: `  respool threads -n 10
  respool threads --json | jq -r '.threads[] | select(.status == "waiting") | .id'`,
		Args: noArguments,
	}
	cmd.Flags().UintVarP(&limit, "limit", "n", 50, "the most threads to list; 0 is all")
	cmd.Flags().StringVarP(&filter.Workspace, "workspace", "w", "", "only those of the workspace with this `name`")
	cmd.Flags().BoolVar(&filter.Archived, "archived", false, "list the archived ones")
	p.client(cmd, func(ctx context.Context, s *session, _ []string) error {
		if err := s.connect(ctx); err != nil {
			return err
		}
		threads, more, err := gather(limit, func(cursor string) ([]api.ThreadSummary, string, error) {
			filter.Cursor, filter.Limit = cursor, int(min(cmp.Or(limit, threadPage), threadPage))
			page, err := s.server.Threads(ctx, filter)
			return page.Threads, page.Next, err
		})
		if err != nil {
			return err
		}
		table := screen.Table{Heading: []string{"ID", "STATUS", "CHANGED", "TITLE"}}
		for _, t := range threads {
			style := map[thread.State]screen.Style{thread.Idle: screen.Dim, thread.Running: screen.Cyan, thread.NeedsYou: screen.Yellow}[t.Status]
			table.Add(screen.Plain.Of(t.ID), style.Of(string(t.Status)), screen.Dim.Of(date(t.UpdatedAt)), screen.Plain.Of(cmp.Or(t.Title, "(untitled)")))
		}
		defer s.noteMore(more)
		return printList(s, api.ThreadList{Threads: threads}, table, "There are no threads.")
	})
	return cmd
}

func searchCommand(p Program) *cobra.Command {
	var limit uint
	cmd := &cobra.Command{
		Use:   "search WORD...",
		Short: "Find messages in every thread",
		Example: `  respool search connection pool
  respool search '"exact phrase"' --json`,
	}
	cmd.Flags().UintVarP(&limit, "limit", "n", 20, "the most messages to list; 0 is all")
	p.client(cmd, func(ctx context.Context, s *session, args []string) error {
		words := strings.TrimSpace(strings.Join(args, " "))
		if words == "" {
			return usagef("give the words to search for")
		}
		if err := s.connect(ctx); err != nil {
			return err
		}
		results, more, err := gather(limit, func(cursor string) ([]api.SearchResult, string, error) {
			page, err := s.server.Search(ctx, words, cursor)
			return page.Results, page.Next, err
		})
		if err != nil {
			return err
		}
		defer s.noteMore(more)
		if s.json {
			return screen.PrintJSON(s.Out, api.SearchResults{Results: results})
		}
		if len(results) == 0 {
			s.Err.Linef(screen.Plain, "No message has those words.")
		}
		for _, r := range results {
			s.Out.Println(screen.Plain.Of(screen.Line(r.Thread)+"  "), screen.Bold.Of(screen.Line(r.Title)), screen.Dim.Of("  "+date(r.At)))
			s.Out.Println(screen.Plain.Of("  " + screen.Line(r.Snippet)))
		}
		return nil
	})
	return cmd
}

// gather reads pages until it has limit items, or all if limit is zero, and reports whether there are more.
func gather[T any](limit uint, page func(cursor string) ([]T, string, error)) (items []T, more bool, err error) {
	items = []T{}
	for cursor := ""; ; {
		var read []T
		if read, cursor, err = page(cursor); err != nil {
			return nil, false, err
		}
		if items = append(items, read...); limit > 0 && uint(len(items)) >= limit {
			return items[:limit], cursor != "" || uint(len(items)) > limit, nil
		} else if cursor == "" {
			return items, false, nil
		}
	}
}

func (s *session) noteMore(more bool) {
	if more {
		s.Err.Linef(screen.Dim, "There are more; raise --limit to see them.")
	}
}

// printList prints a list as JSON or as a table. That it is empty is a remark, and no part of the output.
func printList[T any](s *session, list T, table screen.Table, empty string) error {
	switch {
	case s.json:
		return screen.PrintJSON(s.Out, list)
	case len(table.Rows) == 0:
		s.Err.Println(screen.Plain.Of(empty))
	default:
		s.Out.Table(table)
	}
	return nil
}

func date(unixMilli int64) string { return time.UnixMilli(unixMilli).Format("2006-01-02 15:04") }
