package timeline

// ShrinkUndoLog makes the log overflow after a few PDUs.
func (p *Player) ShrinkUndoLog(chunks, bytes int) { p.log.maxChunks, p.log.chunkSize = chunks, bytes }

// LimitThings lowers MaxThings.
func (w *World) LimitThings(n int) { w.maxThings = n }
