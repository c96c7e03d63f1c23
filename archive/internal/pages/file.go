// Package pages reads the rows of a SQLite database straight from its pages, as
// https://sqlite.org/fileformat2.html describes them. SQLite gives up on a table
// at its first bad page, and on a file that is cut short; this goes on past both.
// It trusts no number in the file, and never writes.
package pages

import (
	"encoding/binary"
	"os"
)

const (
	magic       = "SQLite format 3\x00"
	headerSize  = 100
	defaultSize = 4096 // of a page, for a file that has lost its header
)

var be = binary.BigEndian

// A File is a database with its write-ahead log laid over it.
type File struct {
	// HasHeader is false if the file does not start as a database does. Then the
	// two numbers from the header are 0.
	HasHeader              bool
	ApplicationID, Version uint32

	main  *os.File
	log   *Log
	size  int             // of a page
	count uint32          // the pages that the main file has room for
	seen  map[uint32]bool // the pages that a Walk has reached
}

// Open opens a database, and the log at logPath if there is one.
func Open(path, logPath string) (*File, error) {
	main, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{main: main, size: defaultSize, seen: map[uint32]bool{}}
	info, err := main.Stat()
	if err == nil {
		f.log, err = OpenLog(logPath)
	}
	if err != nil {
		main.Close()
		return nil, err
	}
	head := make([]byte, headerSize)
	if _, err := main.ReadAt(head, 0); err == nil && string(head[:len(magic)]) == magic {
		f.HasHeader, f.Version, f.ApplicationID = true, be.Uint32(head[60:]), be.Uint32(head[68:])
		if size := int(head[16])<<8 | int(head[17])<<16; validSize(size) {
			f.size = size
		}
	}
	if f.log.size != 0 {
		f.size = f.log.size // this one is under a checksum
	}
	f.count = uint32(min((info.Size()+int64(f.size)-1)/int64(f.size), 1<<32-2))
	return f, nil
}

func validSize(size int) bool { return 512 <= size && size <= 65536 && size&(size-1) == 0 }

// Close releases the files.
func (f *File) Close() {
	f.main.Close()
	f.log.Close()
}

// page returns a page, or nil if it is not all there or the disk cannot read it.
func (f *File) page(n uint32) []byte { return f.start(n, f.size) }

// start returns the first bytes of a page, on the terms of page.
func (f *File) start(n uint32, size int) []byte {
	from, at := f.main, (int64(n)-1)*int64(f.size)
	if offset, logged := f.log.frames[n]; logged {
		from, at = f.log.file, offset
	}
	page := make([]byte, size)
	if _, err := from.ReadAt(page, at); err != nil {
		return nil
	}
	return page
}
