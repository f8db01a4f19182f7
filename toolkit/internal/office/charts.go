package office

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

// chartHeading returns a chart's title, and those of its axes, which often give the unit.
func chartHeading(root *element) string {
	titleOf := func(parent *element) string {
		title := parent.child("title")
		return text.OneLine(cmp.Or(drawnText(title), title.joined("v", " ")))
	}
	heading := strings.TrimSpace("[chart] " + titleOf(root.child("chart")))
	for _, axis := range root.child("chart", "plotArea").childList() {
		if title := titleOf(axis); title != "" {
			heading += "\nAxis: " + title
		}
	}
	return heading
}

// chart lists the values that a chart keeps a copy of, a series on each line.
func (a *archive) chart(root *element) string {
	lines := []string{chartHeading(root)}
	from1904 := root.child("date1904").isOn()
	for _, series := range root.all("ser") {
		labels := map[string]string{}
		for _, point := range chartPoints(cmp.Or(series.child("cat"), series.child("xVal")), from1904) {
			labels[point.index] = strings.TrimSpace(point.value + " " + labels[point.index])
		}
		var points []string
		for _, point := range chartPoints(cmp.Or(series.child("val"), series.child("yVal")), from1904) {
			entry := strings.TrimPrefix(labels[point.index]+" = "+point.value, " = ")
			if !a.spend(&a.textLeft, len(entry)) {
				return ""
			}
			points = append(points, entry)
		}
		lines = append(lines, cmp.Or(series.child("tx").joined("v", " "), "Series")+": "+strings.Join(points, "; "))
	}
	for _, data := range root.child("chartData").all("data") { // of the newer kinds, such as a waterfall
		if !a.spend(&a.textLeft, len(data.joined("pt", " = ; "))) {
			return ""
		}
		lines = append(lines, "Series: "+newerSeries(data))
	}
	if len(lines) == 1 {
		lines = append(lines, "[Its values are not read.]")
	}
	return strings.Join(lines, "\n")
}

func newerSeries(data *element) string {
	labels := map[string]string{}
	for _, point := range data.child("strDim").all("pt") {
		labels[point.attr("idx")] = text.Clip(strings.TrimSpace(point.text+" "+labels[point.attr("idx")]), 300)
	}
	var points []string
	for _, point := range data.child("numDim").all("pt") {
		points = append(points, strings.TrimPrefix(labels[point.attr("idx")]+" = "+point.text, " = "))
		delete(labels, point.attr("idx")) // so that no label is written twice
	}
	return strings.Join(points, "; ")
}

type chartPoint struct{ index, value string }

// chartPoints returns a series' labels or values. Without their format, a day would read as 46389 and 25% as 0.25.
func chartPoints(data *element, from1904 bool) []chartPoint {
	format, unit := exactFormat(text.Head(data.joined("formatCode", ""), 255))
	isNumeric := cmp.Or(data.child("numRef"), data.child("numLit")) != nil
	var points []chartPoint
	for _, point := range data.all("pt") {
		value := point.joined("v", "")
		number, err := strconv.ParseFloat(value, 64)
		switch {
		case err != nil:
		case unit != "":
			value = withUnit(value, unit)
		case strings.Contains(format, "yyyy"):
			if day, err := excelize.ExcelDateToTime(number, from1904); err == nil {
				value = strings.TrimSuffix(day.Format(time.DateTime), " 00:00:00")
			}
		case isNumeric:
			value = withUnit(value, "")
		}
		points = append(points, chartPoint{index: point.attr("idx"), value: value})
	}
	return points
}
