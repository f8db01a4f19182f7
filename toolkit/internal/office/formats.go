package office

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// excelDigits is how many digits of a number Excel keeps.
const excelDigits = 15

// percentage is the unit of a fraction that is shown times 100, unlike a number that merely has a % after it.
const percentage = "×100%"

// A numberStyle says how the numbers of a style are shown. The zero value shows the plain number.
type numberStyle struct {
	format string // of a date, a time or padded digits
	unit   string
}

// showsPlain reports whether a stored number is shown without the format. Padding would round
// a fraction, and a negative time has no format.
func (s numberStyle) showsPlain(stored string) bool {
	isPaddedFraction := strings.HasPrefix(s.format, "00") && strings.Contains(stored, ".")
	return s.format == "" || isPaddedFraction || strings.HasPrefix(stored, "-")
}

// useExactFormats replaces the workbook's number formats. What Excel shows is
// rounded, and a date such as 01-02-27 has three readings. It returns what is left to do for each style.
func useExactFormats(book *excelize.File) map[int]numberStyle {
	styles := map[int]numberStyle{}
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return styles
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
		code, unit := exactFormat(code)
		styles[i] = numberStyle{format: code, unit: unit}
		if _, known := replacements[code]; !known && len(replacements) < 100 {
			if added, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code}); err == nil {
				replacements[code] = book.Styles.CellXfs.Xf[added].NumFmtID
			}
		}
		book.Styles.CellXfs.Xf[i].NumFmtID = replacements[code]
	}
	return styles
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
	case id == 47:
		return "ss.0"
	case 18 <= id && id <= 21, 32 <= id && id <= 33, id == 45:
		return "h"
	case 14 <= id && id <= 17, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return "d"
	}
	return ""
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general|standard)`)
	elapsedTime    = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	paddedDigits   = regexp.MustCompile(`^00[0 -]*$`)
	unitText       = regexp.MustCompile(`^(?:[#,]*0(?:\.[0#]+)?|(?i:general)) ?" *([\pL°%][^"]{0,15})"(?:;|$)`)
	escaped        = regexp.MustCompile(`\\(.)`)
	currencyCode   = regexp.MustCompile(`\[\$([A-Z]{3})\b`)
	localeCode     = regexp.MustCompile(`\[\$([^\]-]*)[^\]]*\]`)
	currency       = regexp.MustCompile(`[A-Z]{0,2}\p{Sc}|\b(?:EUR|USD|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|kr)\b`)
)

// english names a format's language. Without one, excelize searches all its languages for each part of each date.
const english = "[$-409]"

// exactFormat keeps the meaning of a format and drops no digit. It returns another format, or
// "" for the plain number, and the plain number's unit.
func exactFormat(code string) (exact, unit string) {
	fields := strings.ToLower(formatLiterals.ReplaceAllString(code, ""))
	hasTime := strings.ContainsAny(fields, "hs")
	seconds := "ss"
	if strings.Contains(fields, ".0") {
		seconds = "ss.000"
	}
	switch {
	case elapsedTime.MatchString(code):
		return "[h]:mm:" + seconds, "days"
	case strings.ContainsAny(fields, "yd") && hasTime:
		return english + "yyyy-mm-dd hh:mm:" + seconds, ""
	case hasTime:
		return "hh:mm:" + seconds, "days"
	case strings.ContainsAny(fields, "ymd"):
		return english + "yyyy-mm-dd", ""
	case strings.Contains(fields, "%"):
		return "", percentage
	case paddedDigits.MatchString(fields): // such as a postal code
		return code, ""
	}
	quoted := strings.ReplaceAll(escaped.ReplaceAllString(code, `"$1"`), `""`, "")
	if match := unitText.FindStringSubmatch(quoted); match != nil {
		return "", match[1]
	}
	if match := currencyCode.FindStringSubmatch(code); match != nil {
		return "", match[1]
	}
	return "", currency.FindString(localeCode.ReplaceAllString(code, " $1 "))
}

// withUnit returns a stored number with all its digits, but not the noise of binary fractions.
func withUnit(stored, unit string) string {
	number, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored
	case unit == percentage:
		return strconv.FormatFloat(100*number, 'g', excelDigits, 64) + "%"
	case strings.ContainsAny(stored, ".eE"): // other programs than Excel store whole numbers of any length
		stored = strconv.FormatFloat(number, 'g', excelDigits, 64)
	}
	return strings.TrimSpace(stored + " " + unit)
}
