package office

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

const maxRTFDepth = 1000

// An rtfGroup is the state that a pair of braces confines.
type rtfGroup struct {
	story      *rtfStory
	isSkipped  bool // it holds no text of the document
	isStarred  bool // its next word is to be skipped with the group, unless it is known
	inStyles   bool
	inFonts    bool
	inProperty bool // its text is the name of a property of a shape

	field    *rtfField // the innermost that it is in
	resultOf *rtfField // the innermost whose result it is in

	font           int
	paragraphStyle int
	fallbackBytes  int // how many characters follow each \u for older readers
	style          rtfStyle
	heading        int // 0 for body text
	inTable        bool
}

type rtfStyle struct {
	isHidden, isDeleted, isStruck, isRaised, isLowered bool

	address string // of a link; set only as text is written, since \plain does not end one
}

// An rtfReader gives a document as it reads with all tracked changes accepted.
type rtfReader struct {
	*archive // for its budgets and its error
	rtfGroup
	outer []rtfGroup

	codePage    string
	charsets    map[int]string // by font
	fontNames   map[int]string
	headings    map[int]int // levels, by style
	defaultFont int
	bytes       []byte   // text that is not decoded yet, since a character may take several
	units       []uint16 // likewise
	toDrop      int      // characters that repeat the last \u
	property    string   // the latest that was named
	notes       []*rtfStory
}

func readRTF(ctx context.Context, data []byte) (string, error) {
	body := &rtfStory{}
	r := rtfReader{
		archive:   &archive{ctx: ctx, elementsLeft: maxElements, textLeft: maxTextBytes},
		rtfGroup:  rtfGroup{story: body, fallbackBytes: 1},
		codePage:  text.Windows1252,
		charsets:  map[int]string{},
		fontNames: map[int]string{},
		headings:  map[int]int{},
	}
	data = data[bytes.IndexByte(data, '{'):]
	isUTF8 := hasRawUTF8(data)
	for r.err == nil {
		if len(data) == 0 {
			return "", errors.New("it is a damaged or incomplete RTF file")
		}
		if character, size := utf8.DecodeRune(data); isUTF8 && size > 1 {
			r.takeCharacter(character)
			data = data[size:]
			continue
		}
		var token rtfToken
		token, data = nextRTFToken(data)
		r.take(token)
		if len(r.outer) == 0 {
			break
		}
	}
	var notes []string
	for _, note := range r.notes {
		if content := strings.Join(note.finish(r.archive), " "); content != "" {
			notes = append(notes, note.label+" "+content)
		}
	}
	blocks := body.finish(r.archive)
	return strings.Join(slices.Concat(blocks, slices.Compact(notes)), "\n\n"), r.err
}

func (r *rtfReader) take(token rtfToken) {
	switch {
	case token.word == "" && (token.number == '\r' || token.number == '\n' || token.number == 0):
	case token.word == "" && r.toDrop > 0:
		r.toDrop--
	case token.word == "" && r.isSkipped:
	case token.word == "":
		r.flushUnits()
		r.bytes = append(r.bytes, byte(token.number))
	case token.word == "u" && !r.isSkipped:
		r.flushBytes()
		r.units = append(r.units, uint16(token.number))
		r.toDrop = r.fallbackBytes
	case token.word == "uc":
		r.fallbackBytes = token.number
	default:
		r.flushBytes()
		r.flushUnits()
		r.toDrop = 0
		r.control(token)
	}
}

// takeCharacter takes one that was written in UTF-8, whatever the code page.
func (r *rtfReader) takeCharacter(character rune) {
	switch {
	case r.toDrop > 0:
		r.toDrop--
	case !r.isSkipped:
		r.flushBytes()
		r.units = utf16.AppendRune(r.units, character)
	}
}

func (r *rtfReader) flushBytes() {
	if len(r.bytes) == 0 {
		return
	}
	if font := r.fontNames[r.font]; isSymbolFont(font) && r.isInShownText() {
		codes, _ := charmap.ISO8859_1.NewDecoder().Bytes(r.bytes) // which has every byte
		r.write(inFont(string(codes), font))
		r.bytes = r.bytes[:0]
		return
	}
	name := cmp.Or(r.charsets[r.font], r.codePage)
	codec, err := htmlindex.Get(name)
	if err != nil {
		r.fail(fmt.Errorf("it is an RTF file in an unknown encoding, %s; save it as docx", name))
		return
	}
	decoded, _ := codec.NewDecoder().Bytes(r.bytes) // a bad byte becomes U+FFFD
	r.write(string(decoded))
	r.bytes = r.bytes[:0]
}

// isInShownText is false within names and instructions, which no font applies to.
func (r *rtfReader) isInShownText() bool {
	isInInstruction := r.field != nil && r.story == &r.field.instruction
	return !r.inFonts && !r.inStyles && !r.inProperty && !isInInstruction
}

func (r *rtfReader) flushUnits() {
	if len(r.units) > 0 {
		r.write(withPrivateSymbols(string(utf16.Decode(r.units)), r.fontNames[r.font]))
		r.units = r.units[:0]
	}
}

func (r *rtfReader) write(content string) {
	if r.inProperty {
		r.property = content
		return
	}
	if r.inStyles {
		r.nameStyle(content)
	}
	if name := strings.Trim(content, "; "); r.inFonts && name != "" {
		r.fontNames[r.font] = name
	}
	style := r.style
	if r.resultOf != nil && r.isInShownText() {
		r.resultOf.hasResult = true
		style.address = r.resultOf.address
	}
	content = strings.Map(withoutSymbolFont, content)
	if !style.isHidden && !style.isDeleted && r.spend(&r.textLeft, len(content)+len(style.address)) {
		r.story.write(content, style)
	}
}

// withoutSymbolFont turns the bullets of the Symbol and Wingdings fonts into a real one, whatever the font is called.
func withoutSymbolFont(r rune) rune {
	if r == '\uf0b7' || r == '\uf0a7' {
		return '•'
	}
	return r
}

// nameStyle notes the level of a heading's style. A built-in style has its English name in every language.
func (r *rtfReader) nameStyle(name string) {
	if digits, isHeading := strings.CutPrefix(strings.ToLower(name), "heading "); isHeading {
		r.headings[r.paragraphStyle], _ = strconv.Atoi(strings.TrimSuffix(digits, ";"))
	}
}

func (r *rtfReader) control(token rtfToken) {
	wasStarred := r.isStarred
	r.isStarred = token.word == "*"
	switch {
	case token.word == "{":
		r.outer = append(r.outer, r.rtfGroup)
		if len(r.outer) > maxRTFDepth {
			r.fail(errTooLarge)
		}
	case token.word == "}":
		field := r.field
		r.rtfGroup = r.outer[len(r.outer)-1]
		r.outer = r.outer[:len(r.outer)-1]
		if field != r.field {
			r.endField(field)
		}
	case r.isSkipped, r.takeFieldWord(token), r.startsDestination(token.word):
	case wasStarred:
		r.isSkipped = true
	case rtfCharacters[token.word] != "":
		r.write(rtfCharacters[token.word])
	default:
		r.setEncoding(token)
		r.setStyle(token)
		r.setLayout(token)
	}
}

// startsDestination handles the words that say what their group is.
func (r *rtfReader) startsDestination(word string) bool {
	switch word {
	case "fonttbl", "stylesheet":
		r.story = &rtfStory{} // which is never shown
		r.inStyles = word == "stylesheet"
		r.inFonts = word == "fonttbl"
	case "colortbl", "info", "nonshppict", "nonesttables", "fldinst", "shprslt", "pntxta", "pntxtb", "xe", "tc":
		r.isSkipped = true
	case "mmath":
		r.write("[An equation is not shown.]")
		r.isSkipped = true
	case "pict":
		r.write(unlabelledImage)
		r.isSkipped = true
	case "object":
		r.write(embeddedObject)
	case "shpinst", "shppict": // they are starred, but hold what is shown
	case "sn":
		r.inProperty = true
	case "sv":
		r.isSkipped = r.property != "gtextUNICODE" // the text of WordArt, and of LibreOffice's shapes
		if !r.isSkipped {
			r.startNote("[Text box]")
		}
	case "nesttableprops":
		r.story.write("\n", rtfStyle{})
		r.isSkipped = true
	case "footnote", "annotation":
		mark := fmt.Sprintf("[^%s %d]", strings.Replace(word, "annotation", "comment", 1), len(r.notes)+1)
		r.story.write(mark, rtfStyle{})
		r.startNote(mark + ":")
	case "header", "headerl", "headerr", "headerf", "footer", "footerl", "footerr", "footerf":
		r.startNote("[Page " + word[:len("header")] + "]")
	case "shptxt":
		r.startNote("[Text box]")
	default:
		return false
	}
	return true
}

func (r *rtfReader) startNote(label string) {
	r.story = &rtfStory{label: label}
	r.style = rtfStyle{isDeleted: r.style.isDeleted}
	r.inTable = false
	r.notes = append(r.notes, r.story)
	r.spend(&r.elementsLeft, 10)
}

func (r *rtfReader) setEncoding(token rtfToken) {
	switch token.word {
	case "mac":
		r.codePage = "macintosh"
	case "ansicpg":
		if token.number > 0 {
			r.codePage = cmp.Or(rtfCodePages[token.number], fmt.Sprintf("windows-%d", token.number))
		}
	case "deff":
		r.defaultFont = token.number
		r.font = token.number
	case "f":
		r.font = token.number
	case "fcharset":
		if token.number != 0 { // writers give 0 for fonts that are in the document's code page
			r.charsets[r.font] = rtfCharsets[token.number]
		}
	}
}

func (r *rtfReader) setStyle(token rtfToken) {
	switch token.word {
	case "plain":
		r.style = rtfStyle{}
		r.font = r.defaultFont
	case "v":
		r.style.isHidden = token.isOn()
	case "deleted":
		r.style.isDeleted = token.isOn()
	case "strike", "striked":
		r.style.isStruck = token.isOn()
	case "super":
		r.style.isRaised = token.isOn()
	case "up":
		r.style.isRaised = token.number > 0
	case "dn":
		r.style.isLowered = token.number > 0
	case "sub":
		r.style.isRaised = false
		r.style.isLowered = token.isOn()
	case "nosupersub":
		r.style.isRaised = false
		r.style.isLowered = false
	}
}

func (r *rtfReader) setLayout(token rtfToken) {
	const bodyText = 9
	s := r.story
	switch token.word {
	case "pard":
		r.heading = 0
		r.inTable = false
	case "s":
		r.paragraphStyle = token.number
		r.heading = r.headings[token.number]
	case "outlinelevel":
		if 0 <= token.number && token.number < bodyText {
			r.heading = token.number + 1
		}
	case "intbl":
		r.inTable = true
	case "par", "sect", "page":
		r.spend(&r.elementsLeft, 1)
		if r.inTable {
			s.write("\n", rtfStyle{})
		} else {
			s.endParagraph(r.archive, r.heading)
		}
	case "trowd":
		s.places = nil
		s.nextPlace = rtfPlace{}
	case "clmrg":
		s.nextPlace.joinsLeft = true
	case "clvmrg":
		s.nextPlace.joinsAbove = true
	case "cellx":
		s.nextPlace.right = token.number
		s.places = append(s.places, s.nextPlace)
		s.nextPlace = rtfPlace{}
	case "cell":
		r.spend(&r.elementsLeft, 1)
		s.cells = append(s.cells, s.takeText())
	case "row":
		s.endRow()
	}
}
