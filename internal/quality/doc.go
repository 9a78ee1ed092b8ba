// Package quality is the layer that measures and judges one container: rules, metrics, profiles, inference and
// scans. Nothing in it knows the store. It has no code of its own.
package quality
