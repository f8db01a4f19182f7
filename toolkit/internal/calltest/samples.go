package calltest

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"sync"
	"testing"

	"codeberg.org/go-pdf/fpdf"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/toolbelt/toolbelt/toolkit/internal/extract"
)

// compileReader keeps the PDF reader from being compiled within a call, whose timeout a busy machine could reach.
var compileReader = sync.OnceFunc(func() {
	_, _ = extract.Read(context.Background(), extract.Source{Data: []byte("%PDF-")})
})

// PDF returns a document with the given text on each page. A password may be empty.
func PDF(t testing.TB, password string, pages ...string) string {
	t.Helper()
	document := fpdf.New("P", "mm", "A4", "")
	if password != "" {
		document.SetProtection(0, password, password)
	}
	document.SetFont("Helvetica", "", 12)
	encode := document.UnicodeTranslatorFromDescriptor("")
	for _, page := range pages {
		document.AddPage()
		document.MultiCell(0, 6, encode(page), "", "L", false)
	}
	var out strings.Builder
	require.NoError(t, document.Output(&out))
	compileReader()
	return out.String()
}

// Workbook returns an xlsx file with rows in its one sheet, after any further changes to it.
func Workbook(t testing.TB, rows [][]any, changes ...func(*excelize.File)) string {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprintf("A%d", i+1), &row))
	}
	for _, change := range changes {
		change(book)
	}
	out, err := book.WriteToBuffer()
	require.NoError(t, err)
	return out.String()
}

// APIToken returns a made-up token in GitHub's shape, the same in every run of a test.
func APIToken(t testing.TB) string {
	t.Helper()
	return fmt.Sprintf("gh%s_%.18x", "p", sha256.Sum256([]byte(t.Name())))
}

// PrivateKey returns a key as a PEM file, the same in every run of a test.
func PrivateKey(t testing.TB) string {
	t.Helper()
	seed := sha256.Sum256([]byte(t.Name()))
	encoded, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(seed[:]))
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}
