package containerscan

import (
	"github.com/assay-dq/assay/internal/quality/querycache"
	"github.com/assay-dq/assay/internal/source"
)

// skippedLines names the lines of text files that were read and taken for no records. It is empty if there are none.
func (s *scanner) skippedLines() string {
	session := s.Target.Session
	if cache, isCached := session.(*querycache.Cache); isCached {
		session = cache.Session
	}
	return source.DescribeSkipped(session, s.Target.Container.Name)
}
