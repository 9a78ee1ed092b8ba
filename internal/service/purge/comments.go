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

// MaskComment shapes what a comment on an anomaly may quote of the masked fields of its datastore.
func (s *Purger) MaskComment(
	ctx context.Context, q *store.Queries, anomaly store.Anomaly, text string,
) (string, error) {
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
	return s.maskComment(ctx, q, c, gate, store.AnomalyEvent{AnomalyID: anomaly.ID, Text: text})
}

// MaskIncidentComment is MaskComment for every container of an incident.
func (s *Purger) MaskIncidentComment(
	ctx context.Context, q *store.Queries, incidentID int64, text string,
) (string, error) {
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

// maskComment goes by the values of the whole datastore, but only by the shapes of the comment's own container. All
// of a datastore's shapes would match nearly every number.
func (s *Purger) maskComment(
	ctx context.Context, q *store.Queries, c store.Container, gate *mask.Gate, comment store.AnomalyEvent,
) (string, error) {
	if !gate.MasksAny() {
		if masking, err := q.MaskingContainers(ctx, c.DatastoreID, 1); err != nil || len(masking) == 0 {
			return comment.Text, err
		}
	}
	known, err := q.MaskedValuesIn(ctx, c.DatastoreID, lists.Map(mask.Phrases(comment.Text), s.valueDigest))
	if err != nil {
		return "", err
	}
	shapes, err := maskedShapes(ctx, q, c.ID, comment.AnomalyID, gate)
	return mask.ShapeQuotes(comment.Text, func(phrase string) bool { return known[s.valueDigest(phrase)] }, shapes), err
}

// maskedShapes gives the shapes that masked fields have in a container's profile and in an anomaly's examples.
func maskedShapes(
	ctx context.Context, q *store.Queries, containerID, anomalyID int64, gate *mask.Gate,
) (shapes []string, err error) {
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

// purgeComments masks the comments of a whole datastore. It must follow SaveRecorded.
func (s *Purger) purgeComments(ctx context.Context, q *store.Queries, datastoreID int64) error {
	containerIDs, err := q.CommentedContainers(ctx, datastoreID)
	for i := 0; err == nil && i < len(containerIDs); i++ {
		if err = s.purgeAnomalyComments(ctx, q, containerIDs[i]); err == nil {
			err = s.purgeIncidentComments(ctx, q, containerIDs[i])
		}
	}
	return err
}

func (s *Purger) purgeAnomalyComments(ctx context.Context, q *store.Queries, containerID int64) error {
	c, err := q.Container(ctx, containerID)
	if err != nil {
		return err
	}
	gate, err := labels.Gate(ctx, q, c)
	if err != nil {
		return err
	}
	comments, err := q.CommentsIn(ctx, containerID)
	if err != nil {
		return err
	}
	for _, comment := range comments {
		masked, err := s.maskComment(ctx, q, c, gate, comment)
		if err == nil && masked != comment.Text {
			q.Rebuild()
			comment.Text = masked
			err = q.RewriteComment(ctx, comment)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Purger) purgeIncidentComments(ctx context.Context, q *store.Queries, containerID int64) error {
	comments, err := q.IncidentCommentsOn(ctx, containerID)
	if err != nil {
		return err
	}
	for _, comment := range comments {
		masked, err := s.MaskIncidentComment(ctx, q, comment.IncidentID, comment.Text)
		if err == nil && masked != comment.Text {
			q.Rebuild()
			comment.Text = masked
			err = q.RewriteIncidentComment(ctx, comment)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
