-- Run from the project's root: build/bin/udfkit -f demo/demo.sql
CREATE TEMPORARY PLUGIN tutorial USING JAR build/plugins/tutorial.so;

-- Scalar functions: one value a row.
SELECT strip(title), my_quarter(released) FROM 'demo/songs.csv';

-- A table function: any number of rows a row.
SELECT id, tag FROM 'demo/songs.csv' LATERAL VIEW OUTER csm_explode(tags) t AS tag WHERE id IN (2, 3, 6);

-- An aggregate: one value a group.
SELECT strip(tag) AS name, count(*) AS songs, mean(plays)
FROM 'demo/songs.csv' LATERAL VIEW csm_explode(tags) t AS tag
GROUP BY 1 ORDER BY songs DESC, name;
