package server

import (
	"fmt"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/tags"
)

func TestTheBrowserAsksBeforeItPurges(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	rows := "id,size\n"
	for i := range 300 {
		rows += fmt.Sprintf("%d,%s\n", i, []string{"small", "medium", "large"}[i%3])
	}
	shop := s.addFolder("shop", map[string]string{"orders.csv": rows})
	s.run(shop, operation.Settings{})
	must(s.Tags.Create(s.admin, tags.NewTag{Name: "secret", Sensitive: true}))
	b := s.openBrowser()
	b.visit(s.signInLink("root", auth.Admin))

	b.visit(fmt.Sprint("/datastores/", shop.ID, "/settings"))
	b.click("[name=sensitive]", "button|Save")
	b.sees(".notice|orders:size_expected_values")
	if must(s.Datastores.Get(s.admin, shop.ID)).Options.Sensitive {
		t.Fatal("the datastore became sensitive without an answer")
	}

	b.visit(fmt.Sprint("/containers/", s.containerID(shop, "orders")))
	b.fill(".add-tag [name=tag]", "secret")
	b.press("\r")
	b.click("button|Mask and purge")
	b.sees("#toasts|Archived")
}
