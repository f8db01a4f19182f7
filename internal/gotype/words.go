package gotype

import "unsafe"

// An interface value is two words. These read them, where reflect would cost a twentieth of a small call.

// TypeID returns a word that is the same for two values exactly if their types are.
func TypeID(v any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&v))[0] }

// DataOf returns the pointer that v holds or, if v is larger than a pointer, the address of its copy in the interface.
func DataOf(v any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1] }
