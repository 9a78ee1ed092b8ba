package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
)

// ProblemOf gives an error's RFC 9457 form. Its type names the problem's code.
func ProblemOf(ctx context.Context, err error) *huma.ErrorModel {
	code, detail := problem.CodeOf(err), err.Error()
	parameter, ofParameter := errors.AsType[*rule.ParamError](err)
	_, signedIn := auth.From(ctx)
	switch {
	case code == problem.Unauthenticated && signedIn: // a source refused its credentials, not the API the caller's
		code = problem.Invalid
	case code != problem.Internal:
	case ofParameter:
		code = problem.Invalid
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		code = problem.Timeout
	default:
		detail = mask.Scrub(detail)
	}
	model := newProblem(StatusOf(code), detail)
	if model.Type = problemType(code); ofParameter {
		model.Errors = []*huma.ErrorDetail{{Message: parameter.Error(), Location: "body.spec." + parameter.Param}}
	}
	return model
}

// withoutInput keeps a refused request's content, which may hold a password, out of the answer, and gives the
// first fault as the detail.
func withoutInput(_ huma.Context, _ string, body any) (any, error) {
	model, ok := body.(*huma.ErrorModel)
	if !ok || model.Type != "" || len(model.Errors) == 0 {
		return body, nil
	}
	for _, fault := range model.Errors {
		fault.Value = nil
	}
	if first := model.Errors[0]; model.Status < http.StatusInternalServerError && first.Location != "" {
		model.Type = problemType(problem.Invalid)
		model.Detail = first.Location + ": " + first.Message + "; " + Prefix + "/openapi.json describes what is taken"
	}
	return model, nil
}

func problemType(code problem.Code) string { return "urn:assay:problem:" + string(code) }

func newProblem(status int, detail string) *huma.ErrorModel {
	return &huma.ErrorModel{Title: http.StatusText(status), Status: status, Detail: detail}
}

// StatusOf gives the HTTP status of a kind of problem.
func StatusOf(code problem.Code) int {
	switch code {
	case problem.Invalid, problem.Rejected, problem.Unreadable:
		return http.StatusUnprocessableEntity
	case problem.NotFound:
		return http.StatusNotFound
	case problem.Conflict:
		return http.StatusConflict
	case problem.Unauthenticated:
		return http.StatusUnauthorized
	case problem.Forbidden:
		return http.StatusForbidden
	case problem.Transient, problem.Unavailable:
		return http.StatusServiceUnavailable
	case problem.Timeout:
		return http.StatusGatewayTimeout
	default:
		return http.StatusInternalServerError
	}
}

// withProblemPages answers an unknown path or method with a problem, where the mux would write plain text.
func withProblemPages(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern != "" {
			mux.ServeHTTP(w, r)
			return
		}
		detail := "there is no such endpoint; they are listed at " + Prefix + "/openapi.json"
		model := newProblem(http.StatusNotFound, detail)
		if allowed := strings.Join(methodsAt(mux, r), ", "); allowed != "" {
			w.Header().Set("Allow", allowed)
			model = newProblem(http.StatusMethodNotAllowed, "this path takes "+allowed)
		}
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(model.Status)
		_ = json.NewEncoder(w).Encode(model) // fails only when the client has gone
	})
}

func methodsAt(mux *http.ServeMux, r *http.Request) (allowed []string) {
	probe := r.Clone(r.Context())
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	for _, method := range methods {
		probe.Method = method
		if _, pattern := mux.Handler(probe); pattern != "" {
			allowed = append(allowed, method)
		}
	}
	return allowed
}
