package office

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// useExactFormats replaces the workbook's number formats. What Excel shows is
// rounded, and a date such as 01-02-27 has three readings. It returns the unit of each style that has one.
func useExactFormats(book *excelize.File) map[int]string {
	units := map[int]string{}
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return units
	}
	custom := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = format.FormatCode
		}
	}
	replacements := map[string]*int{"": nil} // the id of each new format
	for i, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			continue
		}
		code, isCustom := custom[*style.NumFmtID]
		if !isCustom {
			code = builtInFormat(*style.NumFmtID)
		}
		code, units[i] = exactFormat(code)
		if _, known := replacements[code]; !known && len(replacements) < 100 {
			if added, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code}); err == nil {
				replacements[code] = book.Styles.CellXfs.Xf[added].NumFmtID
			}
		}
		book.Styles.CellXfs.Xf[i].NumFmtID = replacements[code]
	}
	return units
}

// builtInFormat returns a format of the same kind as the one that an id stands for.
func builtInFormat(id int) string {
	switch {
	case id == 9 || id == 10:
		return "0%"
	case id == 22:
		return "d h"
	case id == 46:
		return "[h]"
	case 18 <= id && id <= 21, 32 <= id && id <= 33, id == 45, id == 47:
		return "h"
	case 14 <= id && id <= 17, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return "d"
	}
	return ""
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)`)
	elapsedTime    = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	paddedDigits   = regexp.MustCompile(`^00[0 -]*$`)
	unitText       = regexp.MustCompile(`^[#,]*0(?:\.[0#]+)?(?:\\? )?" ?(\pL[^"]{0,15})"(?:;|$)`)
	localeCode     = regexp.MustCompile(`\[\$([^\]-]*)[^\]]*\]`)
	currency       = regexp.MustCompile(`[A-Z]{0,2}\p{Sc}|\b(?:EUR|USD|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|kr)\b`)
)

// english names a format's language. Without one, excelize searches all its languages for each part of each date.
const english = "[$-409]"

// exactFormat keeps the meaning of a format and drops no digit. It returns another format, or else
// "" for the plain number, which may have a unit.
func exactFormat(code string) (exact, unit string) {
	fields := strings.ToLower(formatLiterals.ReplaceAllString(code, ""))
	hasTime := strings.ContainsAny(fields, "hs")
	switch {
	case elapsedTime.MatchString(code):
		return "[h]:mm:ss", ""
	case strings.ContainsAny(fields, "yd") && hasTime:
		return english + "yyyy-mm-dd hh:mm:ss", ""
	case hasTime:
		return "hh:mm:ss", ""
	case strings.ContainsAny(fields, "ymd"):
		return english + "yyyy-mm-dd", ""
	case strings.Contains(fields, "%"):
		return "", "%"
	case paddedDigits.MatchString(fields): // such as a postal code
		return code, ""
	}
	if match := unitText.FindStringSubmatch(code); match != nil {
		return "", match[1]
	}
	return "", currency.FindString(localeCode.ReplaceAllString(code, " $1 "))
}

func withUnit(number, unit string) string {
	if unit != "%" {
		return number + " " + unit
	}
	fraction, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return number
	}
	const excelDigits = 15
	return strconv.FormatFloat(100*fraction, 'g', excelDigits, 64) + "%"
}
