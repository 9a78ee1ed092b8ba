package spark

import (
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sparksql"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

func classify(err error) *problem.Error {
	failure, ok := status.FromError(err)
	if !ok {
		return nil
	}
	switch failure.Code() {
	case codes.Unauthenticated:
		return sqlsource.BadCredentials.Problem(failure.Message()).
			WithCure("check the token, which can come from the URL, token_file or %s", tokenVariable)
	case codes.PermissionDenied:
		return sqlsource.NoRight.Problem(failure.Message())
	case codes.ResourceExhausted:
		return sqlsource.RateLimit.Problem(failure.Message())
	case codes.DeadlineExceeded, codes.Canceled:
		return sqlsource.SlowQuery.Problem(failure.Message())
	case codes.Unavailable:
		if strings.HasPrefix(failure.Message(), "connection error") {
			return classifyHandshake(failure.Message())
		}
		return sqlsource.LostConnection.Problem(failure.Message())
	}
	return sparksql.Classify(failure.Message())
}

// classifyHandshake goes by the text, which is all that gRPC keeps of the cause.
func classifyHandshake(message string) *problem.Error {
	_, distrust, untrusted := strings.Cut(message, "failed to verify certificate: ")
	switch {
	case untrusted:
		return sqlsource.Untrusted(strings.TrimSuffix(distrust, `"`))
	case strings.Contains(message, "does not look like a TLS handshake"):
		return sqlsource.LacksTLS()
	case strings.Contains(message, "server preface"):
		return problem.New(problem.Unavailable, "the server does not answer as Spark Connect does").
			WithCure("check the port, and add sslmode=verify-full to the URL if it speaks TLS")
	}
	return nil
}
