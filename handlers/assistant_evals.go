package handlers

func (h *handlers) evalSights() []sight { return nil }
