package health

// genericJSON is any other object with a verdict, such as {"status":"ok"} or {"healthy":true}.
var genericJSON = format{
	name:       "json",
	recognises: func(b body) bool { return b.object != nil },
	read: func(b body, doc *Document) bool {
		if !doc.setStatus(verdictOf(b.object)) {
			return false
		}
		checks := b.object.get("checks", "dependencies", "services")
		if checks == nil {
			doc.addTree("", b.object)
		}
		for name, check := range named(checks) {
			if entry := asObject(check); entry != nil {
				check = verdictOf(entry)
			} else if word, isText := check.(string); isText && !familiar(word) {
				continue
			}
			doc.add(name, statusOf(check), untimed)
		}
		return true
	},
}

// verdictOf takes any word as a "status", but under a less usual key only a boolean or a word of health.
func verdictOf(node object) any {
	if status := node.get("status"); status != nil {
		return status
	}
	verdict := node.get("healthy", "health", "ready", "alive", "ok", "state")
	if word, isText := verdict.(string); isText && !familiar(word) {
		return nil
	}
	return verdict
}
