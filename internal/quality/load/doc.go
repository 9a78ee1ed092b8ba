// Package load judges each load of a container against the loads before it, as a whole and for each segment.
// It knows no store: a History comes in with the request, and Update gives back what changed.
//
// A Plan says what a load is and which fields divide it into segments. Measuring (measure.go) turns the rows of
// each load into Figures, which add up across segments. Each figure forms a series over the loads, which is
// forecast from its own past (forecast.go). An assessment (assess.go) weighs all series under one budget for false
// alarms, and explain.go tells what moved as one Fault.
package load
