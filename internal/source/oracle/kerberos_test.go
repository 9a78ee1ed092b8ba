package oracle

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/assay-dq/assay/internal/base/problem"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
)

const realm = "CORP.TEST"

// ticketFile writes ann's tickets for the services in version 4 of kinit's format, and adds their keys to keys.
func ticketFile(t *testing.T, keys *keytab.Keytab, services ...string) []byte {
	file := []byte{5, 4, 0, 0}
	numbers := func(values ...int64) {
		for _, n := range values {
			file = binary.BigEndian.AppendUint32(file, uint32(n))
		}
	}
	counted := func(content []byte) { numbers(int64(len(content))); file = append(file, content...) }
	principal := func(name string) {
		parts := strings.Split(name, "/")
		numbers(int64(nametype.KRB_NT_PRINCIPAL), int64(len(parts)))
		for _, part := range append([]string{realm}, parts...) {
			counted([]byte(part))
		}
	}
	named := func(name string) types.PrincipalName { return types.NewPrincipalName(nametype.KRB_NT_PRINCIPAL, name) }
	const cipher = etypeID.AES256_CTS_HMAC_SHA1_96
	start, end := time.Now().Add(-time.Minute), time.Now().Add(time.Hour)
	principal("ann")
	for _, service := range services {
		st.Must(t, keys.AddEntry(service, realm, "secret", start, 1, cipher))
		ticket, key, err := messages.NewTicket(named("ann"), realm, named(service), realm, types.NewKrbFlags(), keys, cipher, 1, start, start, end, end)
		st.Must(t, err)
		sealed, err := ticket.Marshal()
		st.Must(t, err)
		principal("ann")
		principal(service)
		file = binary.BigEndian.AppendUint16(file, uint16(cipher))
		counted(key.KeyValue)
		numbers(start.Unix(), start.Unix(), end.Unix(), end.Unix())
		file = append(file, 0)
		numbers(0, 0, 0) // flags, addresses, authorizations
		counted(sealed)
		counted(nil)
	}
	return file
}

func TestTheServicesKeyOpensTheKerberosRequest(t *testing.T) {
	realms, tickets, keys := filepath.Join(t.TempDir(), "krb5.conf"), filepath.Join(t.TempDir(), "tickets"), keytab.New()
	t.Setenv("KRB5_CONFIG", realms)
	t.Setenv("KRB5CCNAME", "FILE:"+tickets)
	st.Must(t, os.WriteFile(realms, []byte("[libdefaults]\ndefault_realm = "+realm+"\ndns_lookup_kdc = false\n"), 0o600))
	_, err := kinit{}.Authenticate("db", "oracle")
	st.WantProblem(t, err, problem.Unauthenticated, tickets, "kinit")
	st.Must(t, os.WriteFile(tickets, nil, 0o600))
	_, err = kinit{}.Authenticate("db", "oracle")
	st.WantProblem(t, err, problem.Unauthenticated, "damaged")

	st.Must(t, os.WriteFile(tickets, ticketFile(t, keys, "krbtgt/"+realm, "oracle/db"), 0o600))
	sent, err := kinit{}.Authenticate("db", "oracle")
	st.Must(t, err)
	var request messages.APReq
	st.Must(t, request.Unmarshal(sent))
	valid, err := request.Verify(keys, time.Minute, types.HostAddress{}, nil)
	st.Must(t, err)
	st.Equal(t, []any{valid, request.Authenticator.CName.PrincipalNameString()}, []any{true, "ann"})
}
