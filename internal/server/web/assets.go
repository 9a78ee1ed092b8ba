package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"sync"
)

//go:embed static
var staticFiles embed.FS

// assetVersion changes with any embedded file, so that browsers may keep each for good.
var assetVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	_ = fs.WalkDir(staticFiles, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := staticFiles.ReadFile(name) // a folder adds nothing
		sum.Write(content)
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

func assetURL(name string) string { return "/static/" + assetVersion() + "/" + name }

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := path.Join("static", r.PathValue("name"))
	if info, err := fs.Stat(staticFiles, name); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(w, r, staticFiles, name)
}
