package main

import (
	"go/types"
	"slices"
	"strings"
)

const corePath = "github.com/toolbelt/toolbelt"

// deref returns what t points to, or t.
func deref(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// display spells t for a message.
func display(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path
}

// hasMethod reports whether t or a pointer to it has one of the exported methods.
func hasMethod(t types.Type, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		_, ok := obj.(*types.Func)
		return ok
	})
}

// listsItsValues reports whether t is a scalar with a method from which the
// core takes its enum. (A protobuf enum's Enum method returns a pointer.)
func listsItsValues(t types.Type) bool {
	_, isScalar := t.Underlying().(*types.Basic)
	return isScalar && slices.ContainsFunc([]string{"Enum", "Values"}, func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return method != nil && strings.HasPrefix(method.Type().String(), "func() []")
	})
}

var errorInterface = types.Universe.Lookup("error").Type().Underlying().(*types.Interface)

// isError reports whether t is an error type that can be nil.
func isError(t types.Type) bool {
	return types.Implements(t, errorInterface) && types.AssignableTo(types.Typ[types.UntypedNil], t)
}

// isBasic reports whether t is a scalar of one of these kinds.
func isBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

// namesOf returns how a directive may spell t: as Kind, and as model.Kind.
func namesOf(t types.Type) []string {
	named, ok := t.(interface{ Obj() *types.TypeName })
	if !ok || named.Obj().Pkg() == nil {
		return nil
	}
	return []string{named.Obj().Name(), named.Obj().Pkg().Name() + "." + named.Obj().Name()}
}

// areOptions reports whether the type of a variadic parameter is a list of
// functional options, such as ...func(*Config) or ...grpc.CallOption.
func areOptions(t types.Type) bool {
	list, ok := t.(*types.Slice)
	if !ok {
		return false
	}
	_, isFunc := list.Elem().Underlying().(*types.Signature)
	return isFunc || types.IsInterface(list.Elem()) && strings.HasSuffix(list.Elem().String(), "Option")
}

// optionalValue returns the type that t holds, if t is the core's Nullable or a
// database's wrapper such as sql.NullString or pgtype.Text. Otherwise it returns nil.
func optionalValue(t types.Type) types.Type {
	if isNamed(t, corePath, "Nullable") {
		return types.Unalias(t).(*types.Named).TypeArgs().At(0)
	}
	wrapper, ok := t.Underlying().(*types.Struct)
	if !ok || !hasMethod(t, "Scan") {
		return nil
	}
	valid, _, _ := types.LookupFieldOrMethod(t, true, nil, "Valid")
	if valid == nil || !isBasic(valid.Type(), types.IsBoolean) {
		return nil
	}
	for field := range wrapper.Fields() {
		if field != valid {
			return field.Type()
		}
	}
	return nil
}

// isText reports whether the core reads t from a string.
func isText(t types.Type) bool {
	readsText := hasMethod(t, "UnmarshalText") && !types.IsInterface(t)
	readsTime := hasMethod(t, "UnmarshalJSON") && isClock(t)
	return readsText || readsTime || isNamed(t, "net/url", "URL")
}

// isClock reports whether t is made from time.Time, or wraps only such a type.
func isClock(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok || fields.NumFields() == 0 {
		return false
	}
	first := fields.Field(0)
	if fields.NumFields() == 1 {
		return isClock(first.Type())
	}
	return first.Pkg().Path() == "time" && first.Name() == "wall"
}

// isObject reports whether t is a struct that JSON spells field by field.
func isObject(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok && optionalValue(t) == nil && !isText(t) && !hasMethod(t, "UnmarshalJSON")
}

// holdsData reports whether a struct has more than empty structs, such as the AWS SDK embeds in each input.
func holdsData(s *types.Struct) bool {
	for field := range s.Fields() {
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		if !isStruct || holdsData(inner) {
			return true
		}
	}
	return false
}

// isStream reports whether t is an interface such as io.Reader, pgx.Rows or a
// watch. JSON would not show its content, and nothing would close it.
func isStream(t types.Type) bool {
	return types.IsInterface(t) && hasMethod(t, "Read", "Recv", "Next", "Close", "Stop") && !hasMethod(t, "MarshalJSON", "MarshalText", "ResultText")
}

// hasJSONForm reports false for channels, functions and their like, and for
// lists and maps of them. It does not look into structs or named elements.
func hasJSONForm(t types.Type) bool {
	if hasMethod(t, "MarshalJSON", "MarshalText") {
		return true
	}
	switch u := t.Underlying().(type) {
	case *types.Chan, *types.Signature:
		return false
	case *types.Basic:
		return u.Info()&types.IsComplex == 0 && u.Kind() != types.UnsafePointer
	case interface{ Elem() types.Type }:
		_, named := types.Unalias(u.Elem()).(*types.Named)
		return named || hasJSONForm(u.Elem())
	}
	return true
}

// canSpell reports whether code in pkg can write the type t.
func canSpell(pkg *types.Package, t types.Type) bool {
	switch t := t.(type) {
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		for arg := range t.TypeArgs().Types() {
			if !canSpell(pkg, arg) {
				return false
			}
		}
		return canName(pkg, t.Obj())
	case *types.Struct:
		for field := range t.Fields() {
			if !field.Exported() && field.Pkg() != pkg || !canSpell(pkg, field.Type()) {
				return false
			}
		}
	case *types.Map:
		return canSpell(pkg, t.Key()) && canSpell(pkg, t.Elem())
	case interface{ Elem() types.Type }:
		return canSpell(pkg, t.Elem())
	}
	return true
}

// canName reports whether code in pkg can refer to the package-level obj.
func canName(pkg *types.Package, obj types.Object) bool {
	if obj.Pkg() == nil || obj.Pkg() == pkg {
		return true
	}
	return obj.Exported() && canImport(pkg.Path(), obj.Pkg().Path())
}

// canImport applies Go's rule for folders named internal.
func canImport(importer, imported string) bool {
	if strings.HasPrefix(imported+"/", "internal/") {
		return false // the standard library's
	}
	internal := strings.LastIndex(imported+"/", "/internal/")
	return internal < 0 || strings.HasPrefix(importer+"/", imported[:internal+1])
}
