package lineage_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/lineage"
)

func container(kind schema.Kind, name, fields, query string) schema.Container {
	c := schema.Container{Name: name, Kind: kind, Path: []string{"hr", name}}
	c.Fields = lists.Map(strings.Fields(fields), func(name string) schema.Field { return schema.Field{Name: name} })
	if kind == schema.View {
		c.Lineage = lineage.Parse(query, c.FieldNames())
	}
	return c
}

func TestFieldsThatMayShowAColumn(t *testing.T) {
	salary := lineage.Field{Container: "staff", Name: "salary"}
	for _, test := range []struct{ query, fields, want string }{
		{"select * from staff", "id dept salary", "salary"},
		{"select id, salary as pay, salary * 12 yearly, count(*) n from hr.staff group by 1, 2", "id pay yearly n", "pay yearly"},
		{"select salary as id, dept from staff where id > 0", "id dept", "id"},
		{"CREATE VIEW [hr].[v] (a, b) AS SELECT TOP 5 s.[salary], s.id FROM [hr].[staff] s WITH (NOLOCK)", "a b", "a"},
		{"select id, dept = salary from staff", "id dept", "dept"},
		{"select `s`.`id` AS `id`,`s`.`salary` AS `x` from (`hr`.`staff` `s` join `hr`.`depts` `d` on((`s`.`dept` = `d`.`dept`)))", "id x", "x"},
		{"select dept, city from depts union all select dept, salary from staff", "dept city", "city"},
		{"select * from (select city from depts union select salary from staff) u", "city", "city"},
		{"select * from depts union select * from staff", "dept city", "dept city"},
		{"with staff as (select id, salary as x from staff), b as (select id, x as y from staff) select * from b", "id y", "y"},
		{"with c (id, dept) as (select salary, id from staff) select id from c", "id", "id"},
		{"select id from staff t (salary, dept, id)", "id", "id"},
		{"select id, to_json(s) as doc, to_json(s.*) as again from staff s", "id doc again", "doc again"},
		{"select city, (select max(salary) from staff) as top from depts", "city top", "top"},
		{"select max from (select max(salary) from staff) m", "max", "max"},
		{"select *, salary + 1 from staff", "id dept salary ?column?", "salary ?column?"},
		{"select * replace (salary as id) from staff", "id dept salary", "id dept salary"},
		{"select * exclude (salary) from staff where salary > (select avg(salary) from staff)", "id dept", ""},
		{"select id /* , salary */, 'salary' as label -- salary\n from staff", "id label", ""},
		{"select id is distinct from salary as odd, extract(year from id) y from staff", "odd y", "odd"},
		{"from staff select id, salary", "id salary", "salary"},
		{"select x from staff, unnest(array[salary]) x", "x", "x"},
		{"select city from depts", "city", ""},
		{"select hr.pay_of(dept) as pay from depts", "pay", "pay"},
		{"select dept, pay_of(dept) as pay, lower(city) c from depts where ok(dept)", "dept pay c", "pay"},
		{"select * from (select dept, coalesce(pay_of(dept), 0) as x from depts) d", "dept x", "x"},
		{"select *, pay_of(dept) from depts", "dept city pay_of", "pay_of"},
		{"select x from depts, unnest(array[pay_of(dept)]) x", "x", "x"},
		{"select table_to_xml('staff', true, true, '') x, 1 as n", "x n", "x"},
		{"select date_trunc('day', now()) a, cast(city as varchar(9)) b, city::geo(1) c, city[1] d from depts", "a b c d", ""},
		{"select sum(dept) filter (where not (dept in (1))) over (order by (city)) n from depts", "n", ""},
		{"select * from read_csv('staff.csv')", "id", "id"},
		{"select id from a_synonym", "id", "id"},
		{"select id from (staff", "id", "id"},
		{"", "id", "id"},
	} {
		view := container(schema.View, "v", test.fields, test.query)
		graph := lineage.NewGraph([]schema.Container{
			view, container(schema.Table, "staff", "id dept salary", ""), container(schema.Table, "depts", "dept city", ""),
		})
		got := slices.DeleteFunc(view.FieldNames(), func(name string) bool {
			origin := graph.Origin(lineage.Field{Container: "v", Name: name})
			return origin.Complete && !slices.Contains(origin.Fields, salary)
		})
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: %q may show the salary, want %q", test.query, got, test.want)
		}
	}
}

func TestUpstream(t *testing.T) {
	graph := lineage.NewGraph([]schema.Container{
		container(schema.Table, "staff", "id", ""), container(schema.Table, "depts", "id", ""),
		container(schema.View, "a", "id", "select id from staff where id in (select id from depts)"),
		container(schema.View, "hidden", "id", ""),
		{Name: "top", Kind: schema.Computed, Query: "select * from A"},
		{Name: "unsure", Kind: schema.Computed, Query: "select * from hidden"},
	})
	if names, complete := graph.Upstream("top"); !complete || !slices.Equal(names, []string{"a", "depts", "staff"}) {
		t.Errorf("top reads %q, complete: %v", names, complete)
	}
	if names, complete := graph.Upstream("unsure"); complete || !slices.Equal(names, []string{"hidden"}) {
		t.Errorf("unsure reads %q, complete: %v", names, complete)
	}
}

func TestFunctionsOfComputedContainers(t *testing.T) {
	for _, test := range []struct {
		input schema.Kind
		query string
		known bool
	}{
		{schema.Table, "select pay_of(dept) as x from depts", false},
		{schema.Table, "select d.pay_of as x from depts d", false},
		{schema.Table, "select d.x as x from depts d", false},
		{schema.Table, "select s.pay_of as x from (select d.pay_of from depts d) s", false},
		{schema.Table, "select s.n + s.dept as x from (select d.dept, 1 n from hr.depts d) s", true},
		{schema.FilePattern, "select jaccard(city, 'a') as x from depts", true},
	} {
		computed := schema.Container{Name: "c", Kind: schema.Computed, Query: test.query, Fields: []schema.Field{{Name: "x"}}}
		graph := lineage.NewGraph([]schema.Container{computed, container(test.input, "depts", "dept city", "")})
		if origin := graph.Origin(lineage.Field{Container: "c", Name: "x"}); origin.Complete != test.known {
			t.Errorf("%s: what it reads is known: %v", test.query, origin.Complete)
		}
	}
}
