package textfile

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\uFEFF"

// Decode is the one way from bytes to text. It reads UTF-8, UTF-16 and UTF-32, and drops a byte-order mark at the start
// of any line, as files that were joined with cat keep theirs. Bytes that are not valid UTF-8 stay as they are.
// Text that needs no change is not copied.
func Decode(data []byte) []byte {
	if _, codec := encodingOf(data); codec != unicode.UTF8 {
		data, _ = codec.NewDecoder().Bytes(data) // The decoders put U+FFFD in place of damage, and never fail.
	}
	data = bytes.TrimLeft(data, byteOrderMark)
	if !bytes.Contains(data, []byte(byteOrderMark)) {
		return slices.Clip(data)
	}
	return bytes.ReplaceAll(data, []byte("\n"+byteOrderMark), []byte("\n"))
}

// ToUTF8 is [Decode] for what must be text throughout. Damage is an [EncodingError], as a guess would change values silently.
func ToUTF8(data []byte) ([]byte, error) {
	text := Decode(data)
	// ContainsRune also finds bytes that are not UTF-8. A sound file may hold U+FFFD itself.
	if bytes.ContainsRune(text, '\uFFFD') {
		name, codec := encodingOf(data)
		if line := damagedLine(data, codec); line > 0 {
			return nil, &EncodingError{Line: line, Message: "the text is not valid " + name + "; save the file as UTF-8"}
		}
	}
	return text, nil
}

// WithoutMark is for a file that may be binary, and so is not decoded. It drops only UTF-8's byte-order mark.
func WithoutMark(data []byte) []byte { return bytes.TrimPrefix(data, []byte(byteOrderMark)) }

// EncodingError says where a file stops being text.
type EncodingError struct {
	Line    int
	Message string
}

func (e *EncodingError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// encodingOf is the table of first bytes in section 5.2 of YAML 1.2.
func encodingOf(data []byte) (string, encoding.Encoding) {
	has := func(offset int, want string) bool {
		return len(data) > offset && bytes.HasPrefix(data[offset:], []byte(want))
	}
	switch {
	case has(0, "\x00\x00\xFE\xFF"), has(0, "\x00\x00\x00"):
		return "UTF-32", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case has(0, "\xFF\xFE\x00\x00"), has(1, "\x00\x00\x00"):
		return "UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case has(0, "\xFE\xFF"), has(0, "\x00"):
		return "UTF-16", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case has(0, "\xFF\xFE"), has(1, "\x00"):
		return "UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return "UTF-8", unicode.UTF8
}

// damagedLine returns the first line that does not encode back to its part of data, or 0.
func damagedLine(data []byte, codec encoding.Encoding) int {
	text, _ := codec.NewDecoder().Bytes(data)
	number := 0
	for line := range bytes.Lines(text) {
		number++
		encoded, err := codec.NewEncoder().Bytes(line)
		if err != nil || !bytes.HasPrefix(data, encoded) {
			return number
		}
		data = data[len(encoded):]
	}
	return 0
}
