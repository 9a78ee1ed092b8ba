package purge

import (
	"context"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

func (s *Purger) valueDigest(phrase string) string { return s.Box.Digest("masked value", phrase)[:16] }

// SaveRecorded keeps digests of the values that a container's gate has masked.
func (s *Purger) SaveRecorded(ctx context.Context, q *store.Queries, containerID int64, recorder *mask.Recorder) error {
	return q.AddMaskedValues(ctx, containerID, lists.Map(recorder.Values(), s.valueDigest))
}

// RecordCommon passes a profile's commonest values through a gate, so that its recorder has the masked ones.
func RecordCommon(gate *mask.Gate, p profile.Profile) {
	for _, field := range p.Fields {
		for _, common := range field.Common {
			gate.Value(field.Name, common.Value)
		}
	}
}

// MaskComment shapes what a comment on an anomaly may quote of the masked fields of its container.
func (s *Purger) MaskComment(ctx context.Context, q *store.Queries, anomaly store.Anomaly, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	c, err := q.Container(ctx, anomaly.ContainerID)
	if err != nil {
		return "", err
	}
	gate, err := labels.Gate(ctx, q, c)
	if err != nil {
		return "", err
	}
	return s.maskComment(ctx, q, c.ID, gate, store.AnomalyEvent{AnomalyID: anomaly.ID, Text: text})
}

// MaskIncidentComment is MaskComment for every container of an incident.
func (s *Purger) MaskIncidentComment(ctx context.Context, q *store.Queries, incidentID int64, text string) (string, error) {
	members, err := q.Members(ctx, incidentID)
	done := map[int64]bool{}
	for i := 0; err == nil && i < len(members); i++ {
		if m := members[i]; !done[m.ContainerID] {
			done[m.ContainerID] = true
			text, err = s.MaskComment(ctx, q, store.Anomaly{ID: m.AnomalyID, ContainerID: m.ContainerID}, text)
		}
	}
	return text, err
}

func (s *Purger) maskComment(ctx context.Context, q *store.Queries, containerID int64, gate *mask.Gate, comment store.AnomalyEvent) (string, error) {
	if !gate.MasksAny() {
		return comment.Text, nil
	}
	known, err := q.MaskedValuesAmong(ctx, containerID, lists.Map(mask.Phrases(comment.Text), s.valueDigest))
	if err != nil {
		return "", err
	}
	shapes, err := maskedShapes(ctx, q, containerID, comment.AnomalyID, gate)
	return mask.ShapeQuotes(comment.Text, func(phrase string) bool { return known[s.valueDigest(phrase)] }, shapes), err
}

// maskedShapes gives the shapes that masked fields have in a container's profile and in an anomaly's examples.
func maskedShapes(ctx context.Context, q *store.Queries, containerID, anomalyID int64, gate *mask.Gate) (shapes []string, err error) {
	add := func(field string, value schema.Value) {
		if gate.Masked(field) {
			shapes = append(shapes, value.Text)
		}
	}
	latest, _, err := q.LatestProfile(ctx, containerID)
	if err != nil {
		return nil, err
	}
	for _, field := range latest.Profile.Fields {
		add(field.Name, field.Min)
		add(field.Name, field.Max)
		for _, shape := range field.Shapes {
			add(field.Name, shape.Value)
		}
	}
	findings, err := q.FindingsIn(ctx, anomalyID)
	for _, finding := range findings {
		for _, example := range finding.Examples {
			for _, cell := range example.Row {
				add(cell.Field, cell.Value)
			}
		}
	}
	return shapes, err
}

// purgeComments must follow SaveRecorded.
func (s *Purger) purgeComments(ctx context.Context, q *store.Queries, containerID int64, gate *mask.Gate) error {
	comments, err := q.CommentsIn(ctx, containerID)
	if err != nil {
		return err
	}
	for _, comment := range comments {
		if comment.Text, err = s.maskComment(ctx, q, containerID, gate, comment); err != nil {
			return err
		}
		if err := q.RewriteComment(ctx, comment); err != nil {
			return err
		}
	}
	return s.purgeIncidentComments(ctx, q, containerID)
}

func (s *Purger) purgeIncidentComments(ctx context.Context, q *store.Queries, containerID int64) error {
	comments, err := q.IncidentCommentsOn(ctx, containerID)
	if err != nil {
		return err
	}
	for _, comment := range comments {
		if comment.Text, err = s.MaskIncidentComment(ctx, q, comment.IncidentID, comment.Text); err != nil {
			return err
		}
		if err := q.RewriteIncidentComment(ctx, comment); err != nil {
			return err
		}
	}
	return nil
}
