package info

func (g *gatherer) clips() error {
	channels, err := g.r.Channels(g.s.Exercises)
	for _, c := range channels {
		g.Clips += int(c.Clips)
	}
	return err
}
