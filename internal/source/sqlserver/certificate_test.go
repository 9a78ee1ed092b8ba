package sqlserver

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
)

var serial = []byte{0x7F, 0x11, 0x22, 0x33, 0x44, 0x55}

func selfSigned(t *testing.T) tls.Certificate {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	st.Must(t, err)
	template := &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(serial), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	st.Must(t, err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
}

func TestACertificateWithANegativeSerialCanBeRead(t *testing.T) {
	der := selfSigned(t).Certificate[0]
	der[bytes.Index(der, serial)] = 0xF0
	parsed, err := x509.ParseCertificate(der)
	st.Must(t, err)
	st.Equal(t, parsed.SerialNumber.Sign(), -1)
}

func TestTheAuthorityIsReadByItsContent(t *testing.T) {
	own := selfSigned(t)
	der := own.Certificate[0]
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{own}})
	st.Must(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Read(make([]byte, 4096)) // it hangs up once the handshake is over
			_ = conn.Close()
		}
	}()
	for name, c := range map[string]struct {
		content []byte
		want    problem.Code
	}{
		"pem.crt":   {pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), problem.Transient},
		"der.cer":   {der, problem.Transient},
		"other.cer": {selfSigned(t).Certificate[0], problem.Unavailable},
		"empty.pem": {nil, problem.Invalid},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			st.Must(t, os.WriteFile(path, c.content, 0o600))
			target := "sqlserver://ann:secret@" + listener.Addr().String() + "/shop?encrypt=strict&sslrootcert=" + path
			_, err := st.Connect(t.Context(), Connector, target, source.Env{})
			st.WantProblem(t, err, c.want)
		})
	}
}
