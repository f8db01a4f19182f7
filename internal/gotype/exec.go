package gotype

import (
	"database/sql/driver"
	"errors"
	"reflect"
)

// A rowCounter is a pgconn.CommandTag.
type rowCounter interface{ RowsAffected() int64 }

// isExecResult reports whether t tells what a SQL statement did, and only through its methods.
func isExecResult(t reflect.Type) bool {
	isResult := t.Implements(reflect.TypeFor[driver.Result]()) || t.Implements(reflect.TypeFor[rowCounter]())
	if t.Kind() != reflect.Struct || !isResult || marshals(t) {
		return false
	}
	for _, f := range reflect.VisibleFields(t) {
		if f.IsExported() && !f.Anonymous {
			return false
		}
	}
	return true
}

// An execResult has the figures that the driver can give.
type execResult struct {
	LastInsertID *int64 `json:"last_insert_id,omitempty"`
	RowsAffected *int64 `json:"rows_affected,omitempty"`
}

func execConversion() *Conversion {
	return &Conversion{
		Plain: reflect.TypeFor[execResult](), CallsMethods: true,
		FromPlain: func(any, reflect.Value) error { return errors.New("only a database can make one") },
		ToPlain: func(v reflect.Value) (any, error) {
			switch result := v.Interface().(type) {
			case driver.Result:
				return execResult{ifKnown(result.LastInsertId()), ifKnown(result.RowsAffected())}, nil
			case rowCounter:
				return execResult{RowsAffected: new(result.RowsAffected())}, nil
			}
			return nil, nil
		},
	}
}

func ifKnown(figure int64, err error) *int64 {
	if err != nil {
		return nil
	}
	return &figure
}
