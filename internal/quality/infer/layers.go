package infer

import (
	"cmp"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// layer is a container's stage in a warehouse. Each is built from those before it.
type layer int

const (
	noLayer layer = iota
	rawLayer
	stagingLayer
	intermediateLayer
	martLayer
)

func layerNamed(name words) layer {
	switch {
	case name.has("raw src landing bronze"):
		return rawLayer
	case name.has("stg staging"):
		return stagingLayer
	case name.has("int intermediate silver"):
		return intermediateLayer
	case name.has("dim fct fact mart marts gold"):
		return martLayer
	}
	return noLayer
}

// layerOf reads the layer from a container's prefix or suffix, or else from its schema or folder.
func layerOf(container schema.Container) layer {
	cut := strings.LastIndexAny(container.Name, "./") + 1
	if name := wordsOf(container.Name[cut:]); len(name) > 1 {
		if found := layerNamed(words{name[0], name[len(name)-1]}); found != noLayer {
			return found
		}
	}
	return layerNamed(wordsOf(container.Name[:cut]))
}

// isBuiltAfter reports whether a parent in this layer is filled after its child, so that the child's newest rows are
// not yet in it. Beside raw and staging tables, those without a layer in their name are taken for marts.
func (l layer) isBuiltAfter(child layer) bool {
	return child != noLayer && cmp.Or(l, martLayer) > child
}

// distanceTo is 0 within a layer, and grows with the steps between two.
func (l layer) distanceTo(other layer) int {
	if l == noLayer && other != noLayer {
		return 1
	}
	return int(max(l-other, other-l))
}
