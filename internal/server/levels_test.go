package server

import "fmt"

func warnLevelIsSaved(s shop, b *tab) {
	check := s.addCheck(s.orders, "total", `{"rule": "sum", "field": "total", "value": 2.01, "tolerance": "5%"}`)
	edit := fmt.Sprint("/checks/", check.ID, "/edit")
	b.visit(edit)
	b.fill(`[name="p.warn.tolerance"]`, "9%")
	b.click("button|Save check")
	b.sees("main|could never warn")
	b.fill(`[name="p.warn.tolerance"]`, "0.1%")
	b.click("button|Trial run")
	b.sees("#trial|(warn level)", "#trial .badge|Warning")
	b.click("button|Save check")
	b.sees("main|with a warn level of tolerance 0.1%")
	b.visit(edit)
	b.hasValue(`[name="p.warn.tolerance"]`, "0.1%")
}
