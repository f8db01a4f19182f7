package extract_test

import (
	"mime"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/toolkit/internal/extract"
)

// peers are programs that read a file of each kind, whose path is their last argument.
var peers = map[string][]string{
	".pdf":  {"sh", "-c", `pdftotext -layout "$0" -`},
	".html": {"python3", "-m", "html2text"},
	".xlsx": {"python3", "-c", "import sys, openpyxl\nfor s in openpyxl.load_workbook(sys.argv[1], read_only=True):\n for r in s.values: print(r)"},
}

// BenchmarkRead converts each file in the folder TOOLBELT_BENCH_FILES, and has a peer do the same.
func BenchmarkRead(b *testing.B) {
	dir := os.Getenv("TOOLBELT_BENCH_FILES")
	if dir == "" {
		b.Skip("TOOLBELT_BENCH_FILES is not set")
	}
	entries, err := os.ReadDir(dir)
	require.NoError(b, err)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		b.Run(entry.Name()+"/toolkit", func(b *testing.B) {
			data, err := os.ReadFile(path)
			require.NoError(b, err)
			for b.Loop() {
				_, err := extract.Read(b.Context(), extract.Source{Data: data, ContentType: mime.TypeByExtension(filepath.Ext(path))})
				require.NoError(b, err)
			}
		})
		b.Run(entry.Name()+"/peer", func(b *testing.B) {
			peer := peers[filepath.Ext(path)]
			if peer == nil {
				b.Skip("this format has no peer")
			}
			for b.Loop() {
				require.NoError(b, exec.Command(peer[0], append(peer[1:], path)...).Run())
			}
		})
	}
}
