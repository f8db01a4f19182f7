package office

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A slide shows the shapes of its layout and of that layout's master, such as a line "All figures in EUR thousands".
// Their placeholders only hold prompts, which are not shown.

// A layoutReader gathers the texts that slides have from their layouts.
type layoutReader struct {
	*archive
	slideSize *element
	textsOf   map[string][]string // by part
	order     []string            // each text once
	slidesOf  map[string][]int    // the numbers of those that show a text
}

func newLayoutReader(file *archive, presentation *element) *layoutReader {
	return &layoutReader{archive: file, slideSize: presentation.child("sldSz"), textsOf: map[string][]string{}, slidesOf: map[string][]int{}}
}

// addSlide must be called in the order of the slides.
func (l *layoutReader) addSlide(number int, slide *element, layout string) {
	if isFalse(slide.attr("showMasterSp")) {
		return
	}
	for _, content := range l.texts(layout, true) {
		slides := l.slidesOf[content]
		if slides == nil {
			l.order = append(l.order, content)
		}
		if l.spend(&l.elementsLeft, 1) && (slides == nil || slides[len(slides)-1] != number) {
			l.slidesOf[content] = append(slides, number)
		}
	}
}

// texts returns those that a layout or a master shows.
func (l *layoutReader) texts(part string, isLayout bool) []string {
	part = l.ifPresent(part)
	texts, isKnown := l.textsOf[part]
	if isKnown || part == "" {
		return texts
	}
	root := l.parse(part)
	links := l.links(part)
	linked := links.byID()
	for _, shape := range root.child("cSld", "spTree").childList() {
		if !l.isOffSlide(shape) {
			texts = append(texts, l.shapeTexts(shape, linked)...)
		}
	}
	if isLayout && !isFalse(root.attr("showMasterSp")) {
		texts = append(texts, l.texts(links.ofType("slideMaster"), false)...)
	}
	l.textsOf[part] = texts
	return texts
}

func (l *layoutReader) shapeTexts(shape *element, linked map[string]link) []string {
	var content string
	switch {
	case isHiddenShape(shape), shapeProperties(shape).child("nvPr", "ph") != nil, shape.name == "Fallback":
	case shape.name == "sp":
		dropSlideNumbers(shape)
		content = shapeText(shape)
	case shape.name == "graphicFrame":
		content = l.graphic(shape, shapeProperties(shape).child("cNvPr"), linked)
	default:
		var texts []string
		for _, child := range shape.children {
			texts = append(texts, l.shapeTexts(child, linked)...)
		}
		return texts
	}
	if content == "" || content == unlabelledImage {
		return nil
	}
	return []string{content}
}

// dropSlideNumbers removes the fields that a layout writes as ‹#›, and that number a page of notes.
func dropSlideNumbers(shape *element) {
	for _, p := range shape.all("p") {
		p.children = slices.DeleteFunc(p.children, func(run *element) bool { return run.attr("type") == "slidenum" })
	}
}

// isOffSlide is true of the hints that a template keeps beside its slides.
func (l *layoutReader) isOffSlide(shape *element) bool {
	frames := shape.all("xfrm")
	if len(frames) == 0 || l.slideSize == nil || frames[0].number("rot") != 0 {
		return false
	}
	isOutside := func(place, size string) bool {
		start := frames[0].child("off").number(place)
		return start > l.slideSize.number(size) || start+frames[0].child("ext").number(size) < 0
	}
	return isOutside("x", "cx") || isOutside("y", "cy")
}

// addTo puts each text on the first slide that shows it, with the numbers of all that do.
func (l *layoutReader) addTo(slides []string) {
	added := make([][]string, len(slides))
	for _, content := range l.order {
		numbers := l.slidesOf[content]
		if len(numbers) == 0 || numbers[0] > len(slides) { // reading has failed
			return
		}
		if len(numbers) > 1 {
			content = "[On slides " + ranges(numbers) + "] " + content
		}
		l.spend(&l.textLeft, len(content))
		added[numbers[0]-1] = append(added[numbers[0]-1], content)
	}
	for i, texts := range added {
		slides[i] = strings.Join(slices.Insert(texts, 0, slides[i]), "\n\n")
	}
}

// ranges writes rising numbers as in 1-3, 7.
func ranges(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		count := 1
		for count < len(numbers) && numbers[count] == numbers[0]+count {
			count++
		}
		if count == 1 {
			parts = append(parts, strconv.Itoa(numbers[0]))
		} else {
			parts = append(parts, fmt.Sprintf("%d-%d", numbers[0], numbers[count-1]))
		}
		numbers = numbers[count:]
	}
	return strings.Join(parts, ", ")
}
