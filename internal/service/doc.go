// Package service opens a workspace and wires its use cases together. Each use case is a package below this one,
// and is given what it needs as fields.
//
// The command line, the API and the web app call the use cases and decide nothing themselves. A method that they
// call checks the role of the context's principal. A method that takes *store.Queries runs inside its caller's
// transaction, and is for other use cases.
package service
