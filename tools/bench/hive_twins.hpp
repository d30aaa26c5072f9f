// Each function of hive.so beside the nearest thing that DuckDB has. The calls use the columns of
// the table in hive_functions.cpp.
#pragma once

#include <string_view>

namespace udfkit::bench {

// How a query makes one short answer of all results, as cheaply as it can.
enum class Gives { Number, Boolean, Text, Bytes, Time, Array, Map, Struct, Rows };

struct Twin {
  Gives gives;
  std::string_view hive;
  // In DuckDB's own SQL. Empty where that is the same.
  std::string_view duckdb = {};
};

using enum Gives;

// Of a function that gives rows, the first column must be a string.
inline constexpr Twin row_twins[] = {
    {Number, "acos(unit)"},
    {Array, "array(i, k, g)", "list_value(i, k, g)"},
    {Array, "array(word, s)", "list_value(word, s)"},
    {Number, "ascii(code)"},
    {Number, "asin(unit)"},
    {Text, "bin(i)"},
    {Number, "cbrt(x)"},
    {Number, "ceil(x)"},
    {Number, "ceiling(money)"},
    {Text, "chr(k + 64)"},
    {Text, "concat(word, '-', s)"},
    {Text, "concat_ws(',', word, s, code)"},
    {Time, "date_add(d, k)", "d + k"},
    {Time, "date_sub(d, 7)", "d - 7"},
    {Number, "datediff(d, d2)", "datediff('day', d2, d)"},
    {Number, "day(d)"},
    {Number, "dayofmonth(ts)"},
    {Number, "dayofweek(d)", "dayofweek(d) + 1"},
    {Rows, "explode(words)", "unnest(words)"},
    {Number, "factorial(k % 15)", "factorial(k % 15)::bigint"},
    {Number, "floor(x)"},
    {Number, "floor(money)"},
    {Text, "get_json_object(json, '$.user.name')", "json_extract_string(json, '$.user.name')"},
    {Text, "get_json_object(json, '$.tags[1]')", "json_extract_string(json, '$.tags[1]')"},
    {Number, "greatest(i, g)"},
    {Text, "greatest(s, s2)"},
    {Text, "hex(s)"},
    {Text, "hex(n)"},
    {Number, "hour(ts)"},
    {Number, "instr(s, word)"},
    {Text, "last_day(d)", "last_day(d)::varchar"},
    {Text, "lcase(word)"},
    {Number, "least(x, y)"},
    {Number, "least(money, price)"},
    {Number, "levenshtein(code, code2)"},
    {Number, "ln(x)"},
    {Number, "log(3, x)"},
    {Number, "log10(x)"},
    {Number, "log2(x)"},
    {Text, "lower(s)"},
    {Text, "lpad(word, 12, '0')"},
    {Text, "ltrim(padded)"},
    {Map, "map('a', i, 'b', k)", "map(['a', 'b'], [i, k])"},
    {Number, "minute(ts)"},
    {Number, "month(d)"},
    {Struct, "named_struct('a', i, 'b', s)", "struct_pack(a := i, b := s)"},
    {Number, "nvl(some_i, 0)", "coalesce(some_i, 0)"},
    {Text, "nvl(some_s, '')", "coalesce(some_s, '')"},
    {Number, "quarter(d)"},
    {Number, "rand() * 0", "random() * 0"},
    {Text, "regexp_extract(url, 'id=([0-9]+)', 1)"},
    {Text, "regexp_replace(s, '[0-9]+', '#')", "regexp_replace(s, '[0-9]+', '#', 'g')"},
    {Text, "replace(s, ' ', '__')"},
    {Text, "reverse(s)"},
    {Boolean, "rlike(s, '[0-9]{3} ')", "regexp_matches(s, '[0-9]{3} ')"},
    {Number, "round(x, 2)"},
    {Number, "round(money, 1)"},
    {Text, "rpad(s, 30, ' ')"},
    {Text, "rtrim(padded)"},
    {Number, "second(ts)"},
    {Number, "sign(y)"},
    {Number, "size(words)", "len(words)"},
    {Array, "split(s, ' ')", "string_split(s, ' ')"},
    {Array, "split(s, '[ 0-9]+')", "string_split_regex(s, '[ 0-9]+')"},
    {Number, "sqrt(x)"},
    {Text, "substr(s, 3, 8)"},
    {Text, "substring(s, -5)"},
    {Time, "to_date(ts)", "ts::date"},
    {Time, "to_date(ts_text)", "ts_text::date"},
    {Text, "translate(s, 'aeo中文', 'AEO英语')"},
    {Text, "trim(padded)"},
    {Text, "trunc(d, 'MM')", "date_trunc('month', d)::date::varchar"},
    {Number, "trunc(x)"},
    {Text, "ucase(word)"},
    {Bytes, "unhex(digits)"},
    {Text, "upper(s)"},
    {Number, "weekofyear(d)"},
    {Number, "year(d)"},
    {Number, "year(d_text)", "year(d_text::date)"},
};

// These run over 1,000 groups.
inline constexpr Twin aggregate_twins[] = {
    {Number, "avg(x)"},
    {Number, "avg(i)"},
    {Number, "avg(money)"},
    {Array, "collect_list(i)", "list(i)"},
    {Array, "collect_list(word)", "list(word)"},
    {Array, "collect_set(k)", "list(DISTINCT k)"},
    {Array, "collect_set(i)", "list(DISTINCT i)"},
    {Array, "collect_set(word)", "list(DISTINCT word)"},
    {Array, "collect_set(price)", "list(DISTINCT price)"},
    {Number, "corr(y, x)"},
    {Number, "regr_intercept(y, x)"},
    {Number, "regr_r2(y, x)"},
    {Number, "regr_slope(y, x)"},
    {Number, "stddev(x)", "stddev_pop(x)"},
    {Number, "stddev_pop(y)"},
    {Number, "stddev_samp(x)"},
    {Number, "var_pop(y)"},
    {Number, "var_samp(x)"},
    {Number, "variance(x)", "var_pop(x)"},
};

// The benchmark fails for a function of hive.so that is neither above nor here.
inline constexpr std::string_view without_twin[] = {"hive_cast", "hive_divide", "hive_field",
                                                    "parse_url", "parse_url_tuple"};

}  // namespace udfkit::bench
