package postgres

import (
	"net"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestALookalikeIsRefusedBeforeAnyStatement(t *testing.T) {
	for name, greeting := range map[string]pgproto3.ParameterStatus{
		"redshift://": {Name: "server_version", Value: "8.0.2"},
		"CockroachDB": {Name: "crdb_version", Value: "CockroachDB CCL v24.1.0"},
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		st.Must(t, err)
		first := make(chan pgproto3.FrontendMessage, 1)
		go func() {
			defer close(first)
			client, err := listener.Accept()
			if err != nil {
				return
			}
			defer client.Close()
			server := pgproto3.NewBackend(client, client)
			_, _ = server.ReceiveStartupMessage() // a failure shows as a wrong first message
			server.Send(&pgproto3.AuthenticationOk{})
			server.Send(&greeting)
			server.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
			_ = server.Flush()
			message, _ := server.Receive()
			first <- message
		}()
		_, err = st.Connect(t.Context(), Connector, "postgres://ann@"+listener.Addr().String()+"/shop?sslmode=disable", source.Env{})
		st.WantProblem(t, err, problem.Invalid, name)
		st.Equal[pgproto3.FrontendMessage](t, <-first, &pgproto3.Terminate{})
		st.Must(t, listener.Close())
	}
}
