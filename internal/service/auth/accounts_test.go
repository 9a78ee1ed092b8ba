package auth

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

const (
	password = "correct horse battery"
	address  = "127.0.0.1"
)

// workspace is accounts on a fresh state, with a clock that the test moves.
type workspace struct {
	*Accounts
	t     *testing.T
	admin context.Context
	clock time.Time
}

func openWorkspace(t *testing.T, stateURL string) *workspace {
	t.Helper()
	state, err := store.Open(t.Context(), t.TempDir(), stateURL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = state.Close() })
	w := &workspace{Accounts: NewAccounts(state), t: t, admin: Local(t.Context()), clock: time.Now()}
	w.now = func() time.Time { return w.clock }
	return w
}

func onBothStates(t *testing.T, test func(t *testing.T, w *workspace)) {
	t.Run("sqlite", func(t *testing.T) { test(t, openWorkspace(t, "")) })
	t.Run("postgres", func(t *testing.T) { test(t, openWorkspace(t, testengine.Postgres(t).URL)) })
}

func (w *workspace) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *workspace) refused(what string, code problem.Code, err error) {
	w.t.Helper()
	if !problem.Is(err, code) {
		w.t.Errorf("%s: got %v, want a problem of kind %s", what, err, code)
	}
}

func errOf[T any](_ T, err error) error { return err }

// signedIn adds a user, and returns their session and a context that acts as them.
func (w *workspace) signedIn(name string, role Role) (Session, context.Context) {
	w.t.Helper()
	w.ok(errOf(w.AddUser(w.admin, NewUser{Name: name, Password: password, Role: role})))
	session, err := w.SignIn(w.t.Context(), name, password, address)
	w.ok(err)
	return session, w.actingAs(session)
}

func (w *workspace) actingAs(session Session) context.Context {
	w.t.Helper()
	p, err := w.BySession(w.t.Context(), session.Secret)
	w.ok(err)
	return WithPrincipal(w.t.Context(), p)
}

func (w *workspace) datastore(name string) int64 {
	w.t.Helper()
	datastore := store.Datastore{Name: name, Target: name, CreatedAt: w.clock}
	w.ok(w.store.InsertDatastore(w.admin, &datastore))
	return datastore.ID
}

func TestRolesIncludeThoseBelowAndGrantsOnlyRaise(t *testing.T) {
	p := Principal{Role: Triager, Grants: map[int64]Role{1: Admin, 2: Viewer, Workspace: Admin}}
	ctx := WithPrincipal(t.Context(), p)
	for datastore, highest := range map[int64]Role{Workspace: Triager, 1: Admin, 2: Triager, 3: Triager} {
		for _, role := range Roles() {
			if got, want := Can(ctx, role, datastore), highest.AtLeast(role); got != want {
				t.Errorf("%s on datastore %d: got %v, want %v", role, datastore, got, want)
			}
		}
	}
	if Can(WithPrincipal(t.Context(), Principal{Role: "owner"}), Viewer, 1) {
		t.Error("an unknown role may view")
	}
	if err := Require(t.Context(), None, Workspace); !problem.Is(err, problem.Unauthenticated) {
		t.Errorf("no principal: got %v", err)
	}
}

func TestSetupLinkCreatesOneAdmin(t *testing.T) {
	onBothStates(t, func(t *testing.T, w *workspace) {
		secrets := make([]string, 2)
		for i := range secrets {
			path, err := w.SetupLink(w.admin)
			w.ok(err)
			secrets[i] = strings.TrimPrefix(path, SetupPath)
		}
		w.refused("a guess", problem.Unauthenticated, errOf(w.SetUp(t.Context(), "guess", "root", password)))
		w.refused("the link as a session", problem.Unauthenticated, errOf(w.BySession(t.Context(), secrets[0])))
		w.refused("no password", problem.Invalid, errOf(w.SetUp(t.Context(), secrets[0], "root", "")))

		session, err := w.SetUp(t.Context(), secrets[0], " Root ", password)
		w.ok(err)
		if ctx := w.actingAs(session); !Can(ctx, Admin, Workspace) || Actor(ctx) != "root" {
			t.Errorf("the first user is %q, and no admin", Actor(ctx))
		}
		for _, secret := range secrets {
			w.refused("a second admin", problem.Unauthenticated, errOf(w.SetUp(t.Context(), secret, "other", password)))
		}
		if path, err := w.SetupLink(w.admin); path != "" || err != nil {
			t.Errorf("with an admin, the setup link is %q, %v", path, err)
		}
	})
}

func TestWhatEndsASession(t *testing.T) {
	onBothStates(t, func(t *testing.T, w *workspace) {
		for name, end := range map[string]func(string, Session) error{
			"sign-out": func(_ string, s Session) error { return w.SignOut(t.Context(), s.Secret) },
			"disabling": func(name string, _ Session) error {
				return w.UpdateUser(w.admin, name, UserChange{Disabled: new(true)})
			},
			"new password": func(name string, _ Session) error {
				return w.UpdateUser(w.admin, name, UserChange{Password: new("another long one")})
			},
			"removal": func(name string, _ Session) error { return w.RemoveUser(w.admin, name) },
			"age":     func(string, Session) error { w.clock = w.clock.Add(sessionLife); return nil },
		} {
			session, _ := w.signedIn(name, Viewer)
			w.ok(end(name, session))
			w.refused(name, problem.Unauthenticated, errOf(w.BySession(t.Context(), session.Secret)))
		}
		w.refused("a disabled user", problem.Unauthenticated, errOf(w.SignIn(t.Context(), "disabling", password, address)))
	})
}

func TestChangingOnesPassword(t *testing.T) {
	w := openWorkspace(t, "")
	old, ctx := w.signedIn("viewer", Viewer)
	w.refused("a wrong current one", problem.Invalid, errOf(w.ChangePassword(ctx, "not this one", "another long one", address)))
	w.refused("a short one", problem.Invalid, errOf(w.ChangePassword(ctx, password, "short", address)))
	session, err := w.ChangePassword(ctx, password, "another long one", address)
	w.ok(err)
	w.actingAs(session)
	w.refused("the old session", problem.Unauthenticated, errOf(w.BySession(ctx, old.Secret)))
	w.refused("the old password", problem.Unauthenticated, errOf(w.SignIn(ctx, "viewer", password, address)))
	w.ok(errOf(w.SignIn(ctx, "VIEWER", "another long one", address)))
}

func TestSignInLinkWorksOnceAndNoPasswordIsNoWayIn(t *testing.T) {
	w := openWorkspace(t, "")
	w.ok(errOf(w.AddUser(w.admin, NewUser{Name: "demo", Role: Admin})))
	w.refused("the empty password", problem.Unauthenticated, errOf(w.SignIn(t.Context(), "demo", "", address)))
	path, err := w.DirectLink(w.admin, "demo")
	w.ok(err)
	w.ok(errOf(w.SignInDirectly(t.Context(), strings.TrimPrefix(path, DirectPath))))
	w.refused("a second use", problem.Unauthenticated, errOf(w.SignInDirectly(t.Context(), strings.TrimPrefix(path, DirectPath))))
	if needed, _ := w.NeedsSetup(t.Context()); !needed {
		t.Error("an admin who has no way to sign in ends the setup")
	}
}

func TestWrongPasswordsAreLimitedEvenSideBySide(t *testing.T) {
	w := openWorkspace(t, "")
	w.signedIn("viewer", Viewer)
	codes := make(chan problem.Code, 2*attemptsPerName)
	var guesses sync.WaitGroup
	for range cap(codes) {
		guesses.Go(func() { codes <- problem.CodeOf(errOf(w.SignIn(t.Context(), "viewer", "a wrong guess", address))) })
	}
	guesses.Wait()
	seen := map[problem.Code]int{}
	for range cap(codes) {
		seen[<-codes]++
	}
	if seen[problem.Unauthenticated] != attemptsPerName || seen[problem.Transient] != attemptsPerName {
		t.Errorf("got %v, want %d judged and as many refused", seen, attemptsPerName)
	}
	w.refused("the right password from elsewhere", problem.Transient, errOf(w.SignIn(t.Context(), "viewer", password, "127.0.0.2")))
	w.clock = w.clock.Add(attemptWindow)
	w.ok(errOf(w.SignIn(t.Context(), "viewer", password, address)))
}

func TestOneAddressCannotTryManyNames(t *testing.T) {
	var a attempts
	now := time.Now()
	for i := range attemptsPerAddress {
		if err := a.begin(strings.Repeat("x", i), address, now); err != nil {
			t.Fatal(err)
		}
	}
	if a.begin("another", address, now) == nil || a.begin("another", "127.0.0.2", now) != nil {
		t.Error("the limit must hold for that address, and for no other")
	}
}

func TestGrantsHoldFromTheNextRequest(t *testing.T) {
	onBothStates(t, func(t *testing.T, w *workspace) {
		sales, payroll := w.datastore("sales"), w.datastore("payroll")
		session, _ := w.signedIn("guest", None)
		w.ok(w.Grant(w.admin, "guest", sales, Admin))
		ctx := w.actingAs(session)
		if scope, _ := Visible(ctx); !scope.Has(sales) || scope.Has(payroll) || !Can(ctx, Admin, sales) {
			t.Errorf("with a grant on sales, the scope is %+v", scope)
		}
		w.refused("granting oneself more", problem.Forbidden, w.Grant(ctx, "guest", payroll, Viewer))
		w.refused("making a token", problem.Forbidden, errOf(w.CreateToken(ctx, NewToken{Name: "mine"})))
		w.ok(w.Grant(w.admin, "guest", sales, None))
		if Can(w.actingAs(session), Viewer, sales) {
			t.Error("the grant outlived its removal")
		}
	})
}

func TestAnAdminCannotLockThemselvesOut(t *testing.T) {
	w := openWorkspace(t, "")
	_, ctx := w.signedIn("root", Admin)
	w.refused("removal", problem.Conflict, w.RemoveUser(ctx, "root"))
	w.refused("a lower role", problem.Conflict, w.UpdateUser(ctx, "root", UserChange{Role: new(Editor)}))
	w.refused("disabling", problem.Conflict, w.UpdateUser(ctx, "root", UserChange{Disabled: new(true)}))
	w.refused("a second of that name", problem.Conflict, errOf(w.AddUser(ctx, NewUser{Name: "ROOT"})))
	for _, name := range []string{"", "local", "token:ci", "two\nlines"} {
		w.refused("the name "+name, problem.Invalid, errOf(w.AddUser(ctx, NewUser{Name: name})))
	}
}

func TestTokensExpireAndCanBeRevoked(t *testing.T) {
	onBothStates(t, func(t *testing.T, w *workspace) {
		sales := w.datastore("sales")
		lasting, err := w.CreateToken(w.admin, NewToken{Name: "ci"})
		w.ok(err)
		brief, err := w.CreateToken(w.admin, NewToken{Name: "brief", Role: Editor, DatastoreID: sales, Life: time.Hour})
		w.ok(err)
		if p, err := w.ByToken(t.Context(), brief); err != nil || p.Role != None || p.RoleOn(sales) != Editor {
			t.Errorf("a token for one datastore gives %+v, %v", p, err)
		}
		w.refused("the same name", problem.Conflict, errOf(w.CreateToken(w.admin, NewToken{Name: "ci"})))

		w.clock = w.clock.Add(time.Hour)
		w.refused("an expired token", problem.Unauthenticated, errOf(w.ByToken(t.Context(), brief)))
		if p, err := w.ByToken(t.Context(), lasting); err != nil || p.Role != Viewer || p.Name != "token:ci" {
			t.Errorf("the default token gives %+v, %v", p, err)
		}
		w.ok(w.RevokeToken(w.admin, "ci"))
		w.refused("a revoked token", problem.Unauthenticated, errOf(w.ByToken(t.Context(), lasting)))
		w.ok(errOf(w.CreateToken(w.admin, NewToken{Name: "ci"})))
	})
}

func TestTheStateHoldsAnAuditTrailAndNoSecret(t *testing.T) {
	w := openWorkspace(t, "")
	session, _ := w.signedIn("root", Admin)
	token, err := w.CreateToken(w.admin, NewToken{Name: "ci"})
	w.ok(err)
	w.refused("a password as the name", problem.Unauthenticated, errOf(w.SignIn(t.Context(), password, "", address)))

	log, err := w.AuditLog(w.admin, "", store.Page{})
	w.ok(err)
	var got []string
	for _, entry := range log.Items {
		got = append(got, entry.Actor+"/"+entry.Action+"/"+entry.Object)
	}
	if want := "/user.sign_in_failed/ local/token.create/ci root/user.sign_in/root local/user.add/root"; strings.Join(got, " ") != want {
		t.Errorf("the audit log is %q, want %q", got, want)
	}
	w.ok(w.store.Close())
	state, err := os.ReadFile(w.store.Location())
	w.ok(err)
	for _, secret := range []string{password, session.Secret, token} {
		if strings.Contains(string(state), secret) {
			t.Errorf("the state holds %q", secret)
		}
	}
}
