package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/service/lineage"
)

// The measures of a drawn lineage, in pixels.
const (
	boxWidth, boxHeight = 188, 46
	columnGap, rowGap   = 44, 12
)

// maxDrawn bounds the containers that are drawn on either side. The nearest are kept.
const maxDrawn = 24

// lineageDrawing is a lineage laid out in columns, so that every container is to the right of those that it reads.
type lineageDrawing struct {
	boxes []lineageBox
	// curves are SVG paths from each container to its readers.
	curves        []string
	width, height int
	// omitted counts the containers that are not drawn.
	omitted int
}

type lineageBox struct {
	lineage.Node
	x, y int
}

func drawLineage(l lineage.Lineage) (d lineageDrawing) {
	upstream := l.Upstream[:min(len(l.Upstream), maxDrawn)]
	downstream := l.Downstream[:min(len(l.Downstream), maxDrawn)]
	nodes := slices.Concat(upstream, []lineage.Node{l.Container}, downstream)
	columns := columnsOf(nodes)
	tallest := len(slices.MaxFunc(columns, func(a, b []lineage.Node) int { return cmp.Compare(len(a), len(b)) }))
	d.width, d.height = len(columns)*(boxWidth+columnGap)-columnGap, tallest*(boxHeight+rowGap)-rowGap
	d.omitted = len(l.Upstream) + 1 + len(l.Downstream) - len(nodes)
	placed := map[string]lineageBox{}
	for i, column := range columns {
		// A container goes beside its first input, so that few curves cross.
		slices.SortStableFunc(column, func(a, b lineage.Node) int {
			return cmp.Compare(topOfInputs(a, placed), topOfInputs(b, placed))
		})
		top := (tallest - len(column)) * (boxHeight + rowGap) / 2
		for row, node := range column {
			box := lineageBox{node, i * (boxWidth + columnGap), top + row*(boxHeight+rowGap)}
			for _, name := range node.Reads {
				if input, drawn := placed[name]; drawn {
					d.curves = append(d.curves, curve(input, box))
				}
			}
			placed[node.Name], d.boxes = box, append(d.boxes, box)
		}
	}
	return d
}

// columnsOf puts each node one column after the last of its inputs.
func columnsOf(nodes []lineage.Node) (columns [][]lineage.Node) {
	left := map[string]lineage.Node{}
	for _, node := range nodes {
		left[node.Name] = node
	}
	isLeft := func(name string) bool { _, found := left[name]; return found }
	for len(left) > 0 {
		var column []lineage.Node
		for _, name := range slices.Sorted(maps.Keys(left)) {
			if !slices.ContainsFunc(left[name].Reads, isLeft) {
				column = append(column, left[name])
			}
		}
		if len(column) == 0 { // they seem to read each other
			column = append(column, left[slices.Min(slices.Collect(maps.Keys(left)))])
		}
		for _, node := range column {
			delete(left, node.Name)
		}
		columns = append(columns, column)
	}
	return columns
}

func topOfInputs(node lineage.Node, placed map[string]lineageBox) int {
	for _, name := range node.Reads {
		if input, drawn := placed[name]; drawn {
			return input.y
		}
	}
	return 0
}

func curve(from, to lineageBox) string {
	x1, y1, x2, y2 := from.x+boxWidth, from.y+boxHeight/2, to.x, to.y+boxHeight/2
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %dm-5 -4l5 4l-5 4",
		x1, y1, x1+columnGap/2, y1, x2-columnGap/2, y2, x2, y2)
}
