package manifest

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var byteOrderMark = []byte("\uFEFF")

// toUTF8 returns the text with Unix line ends. On an error it also returns the line, where there is one.
func toUTF8(data []byte) (text []byte, line int, err error) {
	if order, ok := utf16Order(data); ok {
		if len(data)%2 != 0 {
			return nil, 0, errors.New("the UTF-16 text is cut short")
		}
		if data, err = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data); err != nil {
			return nil, 0, err
		}
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	for text := range bytes.Lines(data) {
		line++
		if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			return nil, line, errors.New("not UTF-8 or UTF-16 text; save the file as UTF-8")
		}
	}
	return bytes.TrimPrefix(data, byteOrderMark), 0, nil
}

// utf16Order goes by the byte order mark, or else by the zero half of the first character, which is always ASCII.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case len(data) < 2:
		return unicode.BigEndian, false
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	default:
		return unicode.BigEndian, data[0] == 0xFE && data[1] == 0xFF || data[0] == 0 && data[1] != 0
	}
}
