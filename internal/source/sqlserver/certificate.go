package sqlserver

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// copyAsPEM puts the certificates of sslrootcert in a temporary .pem file. The driver takes only a path, and goes
// by its extension.
func copyAsPEM(settings source.Settings) (path string, err error) {
	content, err := sqlsource.ReadSettingFile(settings, "sslrootcert")
	if err != nil {
		return "", err
	}
	certificates := certificatesIn(content)
	if certificates == nil {
		return "", problem.New(problem.Invalid, "%q holds no certificate", settings["sslrootcert"]).
			WithCure("give sslrootcert a file in PEM or DER form")
	}
	file, err := os.CreateTemp("", "assay-*.pem")
	if err != nil {
		return "", fmt.Errorf("copy the sslrootcert: %w", err)
	}
	_, err = file.Write(certificates)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", fmt.Errorf("copy the sslrootcert: %w", errors.Join(err, os.Remove(file.Name())))
	}
	return file.Name(), nil
}

// certificatesIn reads DER or PEM, and gives PEM without any key that stood beside the certificates.
func certificatesIn(content []byte) (certificates []byte) {
	const kind = "CERTIFICATE"
	if _, err := x509.ParseCertificate(content); err == nil {
		return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})
	}
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == kind {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	return certificates
}
