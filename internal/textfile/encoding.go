package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// ByteOrderMark is how UTF-8 spells the mark.
const ByteOrderMark = "\uFEFF"

// ToUTF8 returns text as UTF-8 with no byte-order mark. It reads UTF-8, UTF-16 and UTF-32, with or
// without a mark. Bytes that are none of these are an [EncodingError], as a guess would change values silently.
// The result may share memory with data.
func ToUTF8(data []byte) ([]byte, error) {
	text, encoding, ok := transcode(data)
	if !ok {
		return nil, &EncodingError{Line: 1 + bytes.Count(text, []byte("\n")), Message: "the text is not valid " + encoding + "; save the file as UTF-8"}
	}
	return text, nil
}

// EncodingError says where a file stops being text.
type EncodingError struct {
	Line    int
	Message string
}

func (e *EncodingError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// transcode returns the text before the fault when it is not ok.
func transcode(data []byte) (text []byte, encoding string, ok bool) {
	width, order := detectEncoding(data)
	if width == 1 {
		text, ok = validPrefix(data)
	} else {
		text, ok = decodeWide(data, width, order)
	}
	// A tool that does not know of the mark keeps it, and may add its own.
	for bytes.HasPrefix(text, []byte(ByteOrderMark)) {
		text = text[len(ByteOrderMark):]
	}
	return text, fmt.Sprintf("UTF-%d", 8*width), ok
}

// detectEncoding follows the YAML specification: without a mark, the first character is taken to be ASCII.
func detectEncoding(data []byte) (width int, order binary.ByteOrder) {
	for _, width := range []int{4, 2} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			if len(data) < width {
				continue
			}
			if first := codeUnit(data, width, order); first == 0xFEFF || 0 < first && first < utf8.RuneSelf {
				return width, order
			}
		}
	}
	return 1, nil
}

func codeUnit(data []byte, width int, order binary.ByteOrder) rune {
	if width == 2 {
		return rune(order.Uint16(data))
	}
	return rune(order.Uint32(data))
}

func validPrefix(data []byte) (text []byte, whole bool) {
	if utf8.Valid(data) {
		return data, true
	}
	for end := 0; ; {
		r, size := utf8.DecodeRune(data[end:])
		if r == utf8.RuneError && size <= 1 {
			return data[:end], false
		}
		end += size
	}
}

// decodeWide stands in for x/text's decoders, which replace a damaged character and report nothing.
func decodeWide(data []byte, width int, order binary.ByteOrder) (text []byte, whole bool) {
	text = make([]byte, 0, len(data)/width)
	for len(data) >= width {
		r := codeUnit(data, width, order)
		data = data[width:]
		if width == 2 && utf16.IsSurrogate(r) && len(data) >= 2 {
			if r = utf16.DecodeRune(r, codeUnit(data, width, order)); r == utf8.RuneError {
				return text, false
			}
			data = data[width:]
		}
		if !utf8.ValidRune(r) {
			return text, false
		}
		text = utf8.AppendRune(text, r)
	}
	return text, len(data) == 0
}
