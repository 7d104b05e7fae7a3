package store_test

import (
	"testing"

	"respool/internal/eval/storage"
	"respool/internal/eval/storage/storagetest"
	"respool/store"
)

func TestEvalDocuments(t *testing.T) {
	storagetest.Run(t, func(t *testing.T) storage.Storage { return store.Documents{Store: open(t)} })
}
