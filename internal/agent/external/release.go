package external

// Release ends a thread's connections once no run uses them, and waits for that.
func (p *Pool) Release(threadID string) {
	p.evict(func(s *seat) bool { return s.thread == threadID }, true)
}
