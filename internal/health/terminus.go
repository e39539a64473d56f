package health

import "slices"

// terminus is NestJS's and godaddy's. A check is in "details", and again in "info" or "error".
var terminus = format{
	name: "terminus",
	recognises: func(b body) bool {
		return slices.Contains([]string{"ok", "error", shuttingDown}, bare(b.object.text("status"))) &&
			b.object.get(terminusChecks...) != nil
	},
	read: func(b body, doc *Document) bool {
		if !doc.setStatus(b.object.text("status")) {
			return false
		}
		for _, key := range terminusChecks {
			for name, check := range named(b.object.get(key)) {
				doc.add(name, statusOf(asObject(check).text("status")), untimed)
			}
			doc.Indicators = Merge(doc.Indicators)
		}
		return true
	},
}

var terminusChecks = []string{"details", "info", "error"}
