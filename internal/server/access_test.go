package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/tags"
)

func TestALinkIsSpentOnlyBySettingAPassword(t *testing.T) {
	s := startSite(t, Options{})
	must(s.accounts.AddUser(s.admin, auth.NewUser{Name: "ana", Password: "a forgotten password"}))
	link := must(s.accounts.SignInLink(s.admin, "ana"))
	secret := strings.TrimPrefix(link, auth.LinkPath)
	form := func(password string) url.Values {
		return url.Values{"token": {secret}, "password": {password}, "again": {password}}
	}

	filter, person := s.stranger(), s.stranger()
	filter.get(link).expect(http.StatusOK)
	filter.get(auth.DirectPath + secret).expect(http.StatusUnauthorized)
	filter.get("/account").expect(http.StatusSeeOther)

	person.get(link).expect(http.StatusOK, "New password")
	person.post("/welcome", form("")).expect(http.StatusUnprocessableEntity)
	person.post("/welcome", form("a brand new password")).expect(http.StatusSeeOther)
	person.get("/account").expect(http.StatusOK)
	must(s.accounts.SignIn(t.Context(), "ana", "a brand new password", "127.0.0.1"))
	filter.post("/welcome", form("yet another password")).expect(http.StatusUnauthorized)
}

func TestAnOldUserFormUndoesNoOtherChange(t *testing.T) {
	s := startSite(t, Options{})
	root := s.userClient("root", auth.Admin)
	must(s.accounts.AddUser(s.admin, auth.NewUser{Name: "ana"}))
	if err := s.accounts.UpdateUser(s.admin, "ana", auth.UserChange{Disabled: new(true)}); err != nil {
		t.Fatal(err)
	}
	root.post("/user?name=ana", url.Values{"shown": {"role=viewer"}, "role": {"editor"}, "shown_disabled": {"false"}}).expect(http.StatusSeeOther)
	if user := must(s.accounts.User(s.admin, "ana")); !user.Disabled || user.Role != auth.Editor {
		t.Fatalf("after a change of role, the user is %+v", user)
	}
	root.get("/user?name=ana").expect(http.StatusOK, `name="shown_disabled"`)
	root.post("/user?name=ana", url.Values{"shown": {"role=viewer"}, "role": {"viewer"}, "shown_disabled": {"true"}}).expect(http.StatusSeeOther)
	if user := must(s.accounts.User(s.admin, "ana")); user.Disabled || user.Role != auth.Editor {
		t.Fatalf("after enabling, the user is %+v", user)
	}
	root.post("/user?name=ana", url.Values{"shown": {"role=viewer"}, "role": {"triager"}}).expect(http.StatusConflict, "editor")
}

func TestAnOldTagFormUnmasksNothing(t *testing.T) {
	s := startSite(t, Options{})
	tag := must(s.Tags.Create(s.admin, tags.NewTag{Name: "pii", Sensitive: true}))
	form := url.Values{"name": {"personal"}, "shown_sensitive": {"false"}}
	s.userClient("root", auth.Admin).post(fmt.Sprint("/tags/", tag.ID), form).expect(http.StatusSeeOther)
	if !must(s.Tags.Find(s.admin, "personal")).Sensitive {
		t.Fatal("the tag is no longer sensitive")
	}
}
