-- The functions of cases.jsonl, which every engine's tests run. Values there are JSON as the loader
-- writes it. A table's answer starts with the input row, and an aggregate has one for each group.
CREATE FUNCTION ${prefix}echo AS 'kinds.Echo' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}types_of AS 'kinds.Describe' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}strip AS 'tutorial.Strip' USING JAR 'plugins/tutorial.so' ${fence};
CREATE FUNCTION ${prefix}test_add AS 'tutorial.AddTest' USING JAR 'plugins/tutorial.so' ${fence};
CREATE FUNCTION ${prefix}or_else AS 'kinds.OrElse' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}join_all AS 'kinds.JoinAll' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}tally AS 'kinds.Tally' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}urldecode AS 'conditional.UrlDecode' USING JAR 'plugins/conditional.so' ${fence};
CREATE FUNCTION ${prefix}csm_explode AS 'tutorial.CsmExplode' USING JAR 'plugins/tutorial.so' ${fence};
CREATE FUNCTION ${prefix}letters AS 'kinds.Letters' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}upto AS 'kinds.Upto' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}mean AS 'tutorial.Mean' USING JAR 'plugins/tutorial.so' ${fence};
CREATE FUNCTION ${prefix}sorted AS 'kinds.Sorted' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}words AS 'kinds.Words' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}decimal_sum AS 'kinds.DecimalSum' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}census AS 'kinds.Census' USING JAR 'tests/plugins/kinds.so' ${fence};
CREATE FUNCTION ${prefix}ifsum AS 'conditional.IfSum' USING JAR 'plugins/conditional.so' ${fence};
