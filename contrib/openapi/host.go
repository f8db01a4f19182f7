package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/document"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/input"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/request"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/schema"
)

// hostValues matches the host's credentials and parameters to the places that take them.
type hostValues struct {
	doc         *document.Document
	credentials map[string]Source
	byPlace     map[string]Source // the credentials whose key is not a scheme's name
	parameters  map[string]Source
	matched     map[string]bool // the keys of both that name a place in the document
	tokenHeader bool            // some operation takes a header named "token"
}

func newHostValues(doc *document.Document, opts Options) *hostValues {
	h := &hostValues{doc: doc, credentials: opts.Credentials, parameters: opts.Parameters, matched: map[string]bool{}}
	h.byPlace = maps.Clone(opts.Credentials)
	for _, scheme := range doc.Schemes {
		h.matched[scheme.Name] = true
		delete(h.byPlace, scheme.Name) // a scheme named "key" must not fill a parameter that is too
	}
	for _, op := range doc.Operations {
		for _, p := range op.Parameters {
			h.tokenHeader = h.tokenHeader || p.In == document.Header && strings.EqualFold(p.Name, "token")
		}
	}
	return h
}

// splitKey splits "header.X-Key". It returns no location for a plain name.
func splitKey(key string) (document.Location, string) {
	prefix, name, _ := strings.Cut(key, ".")
	switch in := document.Location(prefix); in {
	case document.Path, document.Query, document.Header, document.Cookie, document.InBody:
		if name != "" {
			return in, name
		}
	}
	return "", key
}

// keyFor returns the key of sources that names a slot, or "", and notes that it
// has a use. One with a location wins.
func (h *hostValues) keyFor(slot input.Slot, sources map[string]Source) string {
	found := ""
	for key := range sources {
		in, name := splitKey(key)
		if in == slot.In && in.SameName(name, slot.Name) {
			h.matched[key] = true
			found = key
		}
		if slot.In.SameName(key, slot.Name) && (slot.In != document.InBody || slot.InForm) {
			h.matched[key] = true
			found = cmp.Or(found, key)
		}
	}
	return found
}

func (h *hostValues) parameter(slot input.Slot) Source {
	return h.parameters[h.keyFor(slot, h.parameters)]
}

func (h *hostValues) ownerOf(slot input.Slot) input.Owner {
	isCredential := h.keyFor(slot, h.byPlace) != ""
	isParameter := h.keyFor(slot, h.parameters) != ""
	switch {
	case isCredential || h.schemeAt(slot) != "" || h.looksLikeCredential(slot):
		return input.Credential
	case isParameter:
		return input.Host
	default:
		return input.Model
	}
}

// schemeAt returns the name of a security scheme whose credential goes in this slot, or "".
func (h *hostValues) schemeAt(slot input.Slot) string {
	for _, scheme := range h.doc.Schemes {
		if scheme.In == slot.In && slot.In.SameName(scheme.Key, slot.Name) {
			return scheme.Name
		}
	}
	return ""
}

// credentialNames are what APIs call a credential, in lower case and without "x", "-" and "_".
var credentialNames = strings.Fields(`authorization proxyauthorization apikey apitoken apisecret accesstoken
	authtoken authkey oauthtoken bearertoken privatetoken securitytoken sessiontoken subscriptionkey`)

// looksLikeCredential recognises a credential that is declared as an ordinary
// parameter. A "token" may also be a page's, and a field of a body may be data
// about some other key, so those need more evidence than their name.
func (h *hostValues) looksLikeCredential(slot input.Slot) bool {
	if slot.In == document.Path || slot.In == document.InBody && !slot.InForm {
		return false
	}
	parts := words(slot.Name)
	if len(parts) > 1 && parts[0] == "x" {
		parts = parts[1:]
	}
	name := strings.Join(parts, "")
	if name == "token" {
		description := strings.ToLower(slot.Description)
		return slot.In == document.Header || h.tokenHeader ||
			strings.HasPrefix(description, "auth") || strings.HasPrefix(description, "api token")
	}
	if slot.In == document.Header {
		endsName := func(known string) bool { return strings.HasSuffix(name, known) }
		return name == "cookie" || endsName("auth") || endsName("credential") || slices.ContainsFunc(credentialNames, endsName)
	}
	return slot.In != document.InBody && slices.Contains(credentialNames, name)
}

// check reports the keys that cannot be honoured. A key is no mistake just
// because its operations were not picked, so in doubt it reads them all.
func (h *hostValues) check() error {
	if h.mistakes() == nil {
		return nil
	}
	schemas := schema.NewReader(h.doc)
	for _, op := range h.doc.Operations {
		_, _ = input.Read(op, schemas, input.Options{OwnerOf: h.ownerOf}) // only what it asks of ownerOf counts
	}
	return h.mistakes()
}

func (h *hostValues) mistakes() error {
	var mistakes []error
	for _, key := range slices.Sorted(maps.Keys(h.credentials)) {
		switch {
		case h.credentials[key] == nil:
			mistakes = append(mistakes, fmt.Errorf("Options.Credentials[%q] is nil", key))
		case !h.matched[key] && undeclaredField(key) == nil:
			mistakes = append(mistakes, fmt.Errorf(
				`Options.Credentials[%q] names no parameter or security scheme (%s); for a header that the document lacks, write "header.NAME"`,
				key, h.schemeList()))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(h.parameters)) {
		switch {
		case h.parameters[key] == nil:
			mistakes = append(mistakes, fmt.Errorf("Options.Parameters[%q] is nil", key))
		case !h.matched[key] && undeclaredField(key) == nil:
			mistakes = append(mistakes, fmt.Errorf("Options.Parameters[%q] names no parameter of the document", key))
		}
	}
	return errors.Join(mistakes...)
}

func (h *hostValues) schemeList() string {
	var names []string
	for _, scheme := range h.doc.Schemes {
		names = append(names, scheme.Name)
	}
	return "it has " + cmp.Or(strings.Join(names, ", "), "none")
}

// undeclaredField returns the place that a key such as "header.X-Key" names in
// every request, or nil if it is not such a key.
func undeclaredField(key string) *request.Field {
	in, name := splitKey(key)
	isHeader := in == document.Header && request.IsHeaderName(name)
	if in == document.Query || in == document.Cookie || isHeader {
		return &request.Field{Name: name, In: in}
	}
	return nil
}

// credentialsFor returns what the host sends with each request of an operation.
func (h *hostValues) credentialsFor(op *document.Operation, in *input.Input) credentials {
	c := credentials{choices: h.schemeChoices(op)}
	for _, hosted := range in.Hosted {
		if hosted.Owner != input.Credential {
			continue
		}
		source := h.byPlace[h.keyFor(hosted.Slot, h.byPlace)]
		if source == nil {
			source = h.parameter(hosted.Slot)
		}
		if source != nil {
			c.direct = append(c.direct, credential{field: hosted.Field, source: source})
		} else if name := h.schemeAt(hosted.Slot); h.credentials[name] != nil {
			c.fallbacks = append(c.fallbacks, h.schemeCredential(name))
		} else if hosted.Field.Required && slices.Contains(words(hosted.Name), "token") {
			c.tokenFields = append(c.tokenFields, hosted.Field)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(h.byPlace)) {
		if field := undeclaredField(key); field != nil {
			c.direct = append(c.direct, credential{field: field, source: h.credentials[key]})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(h.parameters)) {
		isDeclared := func(hosted input.Hosted) bool { return h.keyFor(hosted.Slot, h.parameters) == key }
		if field := undeclaredField(key); field != nil && !slices.ContainsFunc(in.Hosted, isDeclared) {
			field.Public = !h.looksLikeCredential(input.Slot{Name: field.Name, In: field.In})
			c.direct = append(c.direct, credential{field: field, source: h.parameters[key]})
		}
	}
	return c
}

// schemeChoices returns the sets of schemes that an operation accepts and the host can meet.
func (h *hostValues) schemeChoices(op *document.Operation) [][]credential {
	requirements := op.Security
	if requirements == nil { // the document does not say, so any that the host has will do
		for _, scheme := range h.doc.Schemes {
			requirements = append(requirements, []string{scheme.Name})
		}
	}
	var choices [][]credential
	for _, names := range requirements {
		var choice []credential
		for _, name := range names {
			if c := h.schemeCredential(name); c.source != nil {
				choice = append(choice, c)
			}
		}
		if len(choice) > 0 && len(choice) == len(names) {
			choices = append(choices, choice)
		}
	}
	return choices
}

// schemeCredential has no source if the host gave none for this scheme.
func (h *hostValues) schemeCredential(name string) credential {
	i := slices.IndexFunc(h.doc.Schemes, func(s document.Scheme) bool { return s.Name == name })
	if i < 0 {
		return credential{}
	}
	scheme := h.doc.Schemes[i]
	return credential{
		field:  &request.Field{Name: scheme.Key, In: scheme.In},
		prefix: scheme.Prefix,
		source: h.credentials[name],
	}
}
