package office

import (
	"bytes"
	"encoding/xml"
	"strconv"
	"strings"
)

// In a sheet, an entry that no longer holds is often struck out rather than deleted.

// richTexts returns the shared strings that have a raised, lowered or struck part, by their index.
func (a *archive) richTexts(part string) map[string]string {
	stored := a.read(part)
	if !bytes.Contains(stored, []byte("vertAlign")) && !bytes.Contains(stored, []byte("strike")) {
		return nil
	}
	// A table of strings can have more elements than a tree may, so only what matters is kept.
	var list struct {
		Items []struct {
			Runs []struct {
				Text   string  `xml:"t"`
				Strike *choice `xml:"rPr>strike"`
				Height choice  `xml:"rPr>vertAlign"`
			} `xml:"r"`
		} `xml:"si"`
	}
	if xml.Unmarshal(stored, &list) != nil {
		return nil // excelize has read them without their formats
	}
	texts := map[string]string{}
	for i, item := range list.Items {
		var out strings.Builder
		isMarked := false
		for _, run := range item.Runs {
			content := run.Text
			switch {
			case strings.TrimSpace(content) == "":
			case run.Strike != nil && !isFalse(run.Strike.Value):
				content = "~~" + content + "~~"
			case run.Height.Value == "superscript":
				content = "^(" + content + ")"
			case run.Height.Value == "subscript":
				content = subscript(content)
			}
			isMarked = isMarked || content != run.Text
			out.WriteString(content)
		}
		if isMarked {
			texts[strconv.Itoa(i)] = out.String()
		}
	}
	return texts
}

type choice struct {
	Value string `xml:"val,attr"`
}

// strikes reports whether a style strikes its whole cell out.
func (w *workbookReader) strikes(styleID int) bool {
	isStruck, isKnown := w.isStruck[styleID]
	if !isKnown {
		style, err := w.book.GetStyle(styleID)
		isStruck = err == nil && style.Font != nil && style.Font.Strike
		w.isStruck[styleID] = isStruck
	}
	return isStruck
}
