#include "support/sql.hpp"

namespace udfkit::suite {
namespace {

struct WithSongs : WithSql {
  WithSongs() {
    sql("create table songs as from (values (1, 'a|b'), (2, null), (3, 'c'), (3, 'c')) t(id, "
        "tags)");
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithSongs, "LATERAL VIEW") {
  CHECK(sql("select * from songs lateral view csm_explode(tags) t as tag") ==
        "1 a|b a; 1 a|b b; 3 c c; 3 c c");
  CHECK(sql("select songs.id, t.tag from songs lateral view outer csm_explode(tags) t") ==
        "1 a; 1 b; 2 NULL; 3 c; 3 c");
  CHECK(sql("select v.* from songs lateral view letters(replace(tags, '|', '?')) v as p, l where "
            "id = 1") == "0 a; 1 NULL; 2 b");
  CHECK(sql("select id, n, m from songs lateral view upto(id - 1) a as n lateral view outer upto(n "
            "- 1) b as m where id < 3") == "2 1 NULL");
  CHECK(sql("select count(*) from songs lateral view upto(3) v") == "12");
  CHECK(sql("select e from songs lateral view elements([{'x': [id]}, null]) v as i, e where id = "
            "1") == "{\"x\":[1]}; NULL");
}

TEST_CASE_FIXTURE(WithSongs, "LATERAL VIEW works beside joins, and in subqueries, views and CTEs") {
  sql("create table names as from (values ('a', 'Ann'), ('z', 'Zoe')) t(tag, name)");
  CHECK(sql("select id, name from songs lateral view csm_explode(tags) t as x left join names on x "
            "= tag order by all") == "1 NULL; 1 Ann; 3 NULL; 3 NULL");
  CHECK(sql("select n from songs join names on id = 1 lateral view upto(id + strlen(name) - 3) v "
            "as n") == "1; 1");
  CHECK(sql("select count(*) from songs s, names lateral view upto(s.id) v as n") == "18");
  CHECK(sql("select name, x from names left join (from songs lateral view csm_explode(tags) t as "
            "x) on x = tag order by 1") == "Ann a; Zoe NULL");
  CHECK(sql("select id, (select sum(n) from (select 1) lateral view upto(id) v as n) from songs "
            "order by 1") == "1 1; 2 3; 3 6; 3 6");
  CHECK(sql("select id from songs where 'b' in (select csm_explode(tags))") == "1");
  CHECK(sql("with e as (select x from songs lateral view csm_explode(tags) t as x) select count(*) "
            "from e a join e b using (x)") == "6");
  CHECK(sql("create view v as select id, x from songs lateral view csm_explode(tags) t as x; from "
            "v where x = 'b'") == "1 b");
  CHECK(sql("with recursive r(k) as (select 3::bigint union all select n from r lateral view "
            "upto(k - 1) v as n) select count(*) from r") == "4");
}

TEST_CASE_FIXTURE(WithSongs, "a table function also stands in the select list and in FROM") {
  CHECK(sql("select csm_explode(tags) as x from songs where id = 1 order by x desc") == "b; a");
  CHECK(sql("select distinct csm_explode(tags) from songs order by tag limit 2 offset 1") ==
        "b; c");
  CHECK(collect("select letters('ab') as (p, `l l`)").header == "p | l l");
  CHECK(sql("select upto(max(id)) from songs") == "1; 2; 3");
  CHECK(sql("select upto(count(*) - 2) from songs") == "1; 2");
  CHECK(sql("from upto(2)") == "1; 2");
  CHECK(sql("select id, x from songs, csm_explode(tags) t(x) where id = 1") == "1 a; 1 b");
  CHECK(sql("select id, x from songs left join csm_explode(tags) t(x) on true order by all") ==
        "1 a; 1 b; 2 NULL; 3 c; 3 c");
}

TEST_CASE_FIXTURE(WithSongs, "a table function in the wrong place is refused") {
  CHECK_FAILS(sql("select id, csm_explode(tags) from songs"),
              "must be the only expression of a SELECT");
  CHECK_FAILS(sql("select strip(csm_explode(tags)) from songs"),
              "must be the only expression of a SELECT");
  CHECK_FAILS(sql("select csm_explode(tags) from songs group by tags"),
              "cannot stand beside GROUP BY");
  CHECK_FAILS(sql("from songs lateral view letters(tags) v as x"),
              "gives the columns position, letter, so AS needs 2 names, but has 1");
  CHECK_FAILS(sql("from songs lateral view strip(tags) v as x"), "its kind is scalar");
  CHECK_FAILS(sql("from songs lateral view csm_explod(tags) v as x"),
              "there is no function 'csm_explod'; did you mean 'csm_explode'?");
  CHECK_FAILS(sql("from songs lateral view csm_explode(tags) where id = 1"),
              "expected a name for the view");
  CHECK_FAILS(sql("select (select total(id)) from songs"), "cannot use columns of an outer query");
  CHECK_FAILS(sql("pragma disable_optimizer; from upto(2)"), "needs DuckDB's optimizer");
}

TEST_CASE_FIXTURE(WithSql, "many rows stream through in order, on all threads") {
  sql("create table t as select i, case when i % 5 > 0 then i % 4 when i % 100000 = 0 then 20000 "
      "end as k from range(400000) r(i)");
  CHECK(difference("select i, n from t lateral view upto(k) v as n",
                   "select i, unnest(range(1, k + 1)) from t") == "0");
  CHECK(difference("select i, n from t lateral view outer upto(k) v as n",
                   "select i, unnest(if(k > 0, range(1, k + 1), [null])) from t") == "0");
  CHECK(sql("create table u as select i, n from t lateral view upto(k) v as n; select count(*) "
            "from (select i, lag(i) over (order by rowid) j from u) where j > i") == "0");
  CHECK(sql("select upto(1000000000000) limit 2") == "1; 2");
  CHECK(difference("select x from t lateral view csm_explode('a rather long first piece ' || i || "
                   "'|' || i) v as x",
                   "select unnest(['a rather long first piece ' || i, i::string]) from t") == "0");
}

TEST_CASE_FIXTURE(WithSql,
                  "rows forwarded in close appear once, also when no row reached the function") {
  sql("create table t as select i from range(1, 400001) r(i); create table nothing (i int)");
  CHECK(sql("select total(i) from t") == "80000200000");
  CHECK(sql("select i, total from t lateral view total(i) v") == "400000 80000200000");
  CHECK(sql("select total(i) from (from t union all from t)") == "160000400000");
  CHECK(sql("select total(a.i) from t a full join t b on a.i = b.i + 5") == "80000200000");
  for (const std::string empty : {"t where false", "t where i < 0", "nothing", "(from t limit 0)"})
    CHECK(sql("select total(i) from " + empty) == "0");
  CHECK(sql("select total(i) from (from t limit 5)") == "15");
  CHECK(sql("select total(i) from t, (select j from range(10) u(j) where j % 20 = 15)") == "0");
  CHECK(sql("select i, i is null from (from t where i % 20 = 25) lateral view total(i) v") ==
        "NULL true");
  CHECK_FAILS(sql("select fail_on_close(1)"), "fail_on_close(int): closed");
}

TEST_CASE_FIXTURE(WithSql,
                  "a later filter, join or limit hides no row from a function that keeps state") {
  sql("create table t as select i from range(1, 400001) r(i); create table wanted as select "
      "400000::bigint as i");
  CHECK(sql("select total from t lateral view running(i) v where i = 400000") == "80000200000");
  CHECK(sql("select total from t lateral view running(i) v join wanted using (i)") ==
        "80000200000");
  CHECK(sql("select total from t lateral view running(i) v order by i desc limit 1") ==
        "80000200000");
  CHECK(sql("select total from t lateral view total(i) v where i < 5") == "");
  CHECK(sql("select n from (select i, sequence_number() n from t) join wanted using (i)") ==
        "400000");
  CHECK(sql("select n from (select i, sequence_number() n from t) where i = 400000") == "400000");
}

}  // namespace udfkit::suite
