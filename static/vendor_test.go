package static

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"testing"
)

func TestVendoredFilesMatchTheirChecksums(t *testing.T) {
	readme, err := os.ReadFile("vendor/README.md")
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|.*`([0-9a-f]{64})` \\|").FindAllSubmatch(readme, -1) {
		listed["vendor/"+string(row[1])] = string(row[2])
	}
	names, err := fs.Glob(files, "vendor/*")
	if err != nil || len(names) == 0 {
		t.Fatalf("no vendored files: %v", err)
	}
	embedded := map[string]string{}
	for _, name := range names {
		data, err := files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sum := sha256.Sum256(data)
		embedded[name] = hex.EncodeToString(sum[:])
	}
	if !maps.Equal(listed, embedded) {
		t.Errorf("vendor/README.md lists\n%v\nbut the files are\n%v", listed, embedded)
	}
}
