//go:build !unix

package local

func startCleaner(string) (dismiss func()) { return nil }
