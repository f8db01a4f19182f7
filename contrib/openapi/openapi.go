// Package openapi turns the operations of an HTTP API into tools, from its
// Swagger 2.0 or OpenAPI 3 document.
//
//	api, err := openapi.Import(reg, document, openapi.Options{
//		Credentials: map[string]openapi.Source{"bearerAuth": openapi.Fixed(token)},
//	})
//
// A call is checked against the document before anything is sent. A model's
// text cannot change the host, the path or a header that is not its own, and a
// model never sees a credential.
//
// The manual is docs/openapi.md.
package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/document"
)

// Options configures [Import]. The zero value takes every operation, and sends
// requests without credentials to the servers that the document names.
type Options struct {
	// BaseURL replaces every server in the document, with the server's path:
	// "https://example.com/api/v2".
	BaseURL string

	// Client sends the requests, and may add credentials to them; the default is
	// [http.DefaultClient]. It never follows a redirect to another host.
	Client *http.Client

	// DownloadClient, if set, follows a read's redirect to another host, with
	// none of the request's headers. It must add no credentials. Without it, the
	// model is told where the redirect leads.
	DownloadClient *http.Client

	// Credentials has secrets by the name of a security scheme, or of a parameter
	// that carries one, as in Parameters. For HTTP Basic the value is "user:password".
	Credentials map[string]Source

	// Parameters has values that are no secret, by the name of a parameter or
	// form field, for every operation that takes it. A model neither sees nor can
	// set them. A name that starts with "header.", "query." or "cookie." is sent
	// with every request, declared or not. One that starts with "path." or "body."
	// fills only that place, and only the latter reaches a property of a JSON body.
	Parameters map[string]Source

	// SecretFields names fields of responses whose values are hidden, at any
	// depth, such as "client_secret" or "webhook.token".
	SecretFields []string

	// Keep, if set, picks the operations that become tools.
	Keep func(Operation) bool

	// Edit, if set, may change the tool that is about to be made of an operation.
	Edit func(Operation, *Tool)

	// Files holds the other files that the document refers to. File is the
	// document's own name in it; by default the document lies at the top.
	Files fs.FS
	File  string

	// MaxDefinitionBytes bounds a tool's name, description and shown schema
	// together, in any provider's format that is not strict. The default is
	// 16,000, and the least is 1,000.
	MaxDefinitionBytes int

	// MaxResponseBytes bounds what is read of a response; the default is 20 MiB.
	MaxResponseBytes int
}

// A Source gives a value for one call. It may depend on the caller in ctx. If
// it fails, nothing is sent. A credential that is "" is left out.
type Source func(ctx context.Context) (string, error)

// Fixed returns a source that always gives value.
func Fixed(value string) Source {
	return func(context.Context) (string, error) { return value, nil }
}

// An Operation is one method of one path, as the document has it.
type Operation struct {
	ID         string // the operationId; may be empty
	Method     string // in upper case
	Path       string // such as "/pets/{id}"
	Tags       []string
	Deprecated bool
}

// A Tool is what an operation is about to become. [Options.Edit] gets it filled in.
type Tool struct {
	Name        string
	Description string

	// The effect. A tool with none of these writes.
	ReadOnly    bool
	Idempotent  bool
	Destructive bool

	BaseURL      string   // where its requests go
	ContentType  string   // picks one of the body's media types; if empty, JSON is preferred
	SecretFields []string // as in [Options]

	Options []toolbelt.Option
}

// An API is a document whose operations are in a registry.
type API struct {
	Title   string
	Version string

	skipped []error
}

// Skipped says why each operation that was picked, but is not in the registry, was left out.
func (a *API) Skipped() []error { return slices.Clone(a.skipped) }

const (
	defaultDefinitionBytes = 16_000
	minDefinitionBytes     = 1_000
	defaultResponseBytes   = 20 << 20
)

// Import adds a tool to reg for each operation in a document, which is JSON or
// YAML. It makes no request. An operation that cannot become a tool is left
// out: see [API.Skipped]. If Import fails, for a document that cannot be read
// or a mistake in opts, it adds nothing.
func Import(reg *toolbelt.Registry, document []byte, opts Options) (*API, error) {
	if reg == nil {
		return nil, errors.New("openapi: the registry is nil")
	}
	if err := reg.Add(); err != nil {
		return nil, err
	}
	api, err := importDocument(reg, document, opts)
	if err != nil {
		return nil, fmt.Errorf("openapi: %w", err)
	}
	return api, nil
}

func importDocument(reg *toolbelt.Registry, data []byte, opts Options) (*API, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	doc, err := document.Read(data, opts.Files, opts.File)
	if err != nil {
		return nil, fmt.Errorf("the document: %w", err)
	}
	im := newImporter(doc, opts)
	drafts, err := im.draftAll()
	if err != nil {
		return nil, err
	}
	im.addAll(reg, drafts)
	return &API{Title: doc.Title, Version: doc.Version, skipped: im.skipped}, nil
}

func (o Options) withDefaults() (Options, error) {
	o.Client = cmp.Or(o.Client, http.DefaultClient)
	o.MaxDefinitionBytes = cmp.Or(o.MaxDefinitionBytes, defaultDefinitionBytes)
	o.MaxResponseBytes = cmp.Or(o.MaxResponseBytes, defaultResponseBytes)

	var mistakes []error
	if o.MaxDefinitionBytes < minDefinitionBytes {
		mistakes = append(mistakes, fmt.Errorf("Options.MaxDefinitionBytes must be at least %d", minDefinitionBytes))
	}
	if o.MaxResponseBytes < 0 {
		mistakes = append(mistakes, errors.New("Options.MaxResponseBytes must not be negative"))
	}
	if o.File != "" && !fs.ValidPath(o.File) {
		mistakes = append(mistakes, errors.New(`Options.File must be a name within Options.Files, such as "api/openapi.yaml"`))
	}
	if slices.Contains(o.SecretFields, "") {
		mistakes = append(mistakes, errors.New("Options.SecretFields has an empty name"))
	}
	if _, err := parseBaseURL(o.BaseURL); o.BaseURL != "" && err != nil {
		mistakes = append(mistakes, errors.New(`Options.BaseURL must be an http or https URL, such as "https://example.com/api"`))
	}
	return o, errors.Join(mistakes...)
}
