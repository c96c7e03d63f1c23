// Package archive reads and writes Hotwash recordings: one SQLite file that
// holds every datagram of an exercise, whole, in compressed blocks, with plain
// tables of what people query.
//
// [Open] gives a [Reader], which works on a finished file, a growing one and
// one whose recorder was killed. A [Cursor] walks its datagrams in either
// direction and [Reader.Scan] visits its PDUs. [Edit] changes what people write,
// such as bookmarks, during a recording too. A [Writer] only stores: keyframes,
// counts and events are worked out by its caller.
//
// The format is described in docs/archive-format.md.
package archive
