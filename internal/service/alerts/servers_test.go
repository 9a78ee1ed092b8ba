package alerts

import "testing"

func TestAnotherTokenEndpointIsAnotherServer(t *testing.T) {
	const stored = "smtp://me@mail.example.com?client_id=app&tenant=corp"
	for address, same := range map[string]bool{
		"smtp://you@mail.example.com?client_id=other&tenant=corp": true,
		stored + "&token_url=https://login.example.com":           false,
		"smtp://me@mail.example.com":                              false,
		"smtp://me@other.example.com?client_id=app&tenant=corp":   false,
	} {
		if (serversOf(address) == serversOf(stored)) != same {
			t.Errorf("%s keeps the secret: %v", address, !same)
		}
	}
}
