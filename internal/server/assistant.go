package server

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"respool/docs"
	"respool/internal/assistant"
	"respool/internal/assistant/manual"
	"respool/internal/catalog"
	"respool/store"
)

// newAssistant returns the help assistant, which still needs its Runs, and the function that ends its sweeps.
func newAssistant(ctx context.Context, db *store.Store, cat *catalog.Catalog, secretKey string, log *slog.Logger) (help *assistant.Service, stop func()) {
	help = &assistant.Service{Store: db, Catalog: cat, Manual: manual.New(docs.Pages), Key: []byte(secretKey), Log: log}
	ctx, cancel := context.WithCancel(ctx)
	ticker := time.NewTicker(assistant.SweepEvery)
	var sweeping sync.WaitGroup
	sweeping.Go(func() { help.SweepAt(ctx, ticker.C) })
	return help, func() {
		ticker.Stop()
		cancel()
		sweeping.Wait()
	}
}
