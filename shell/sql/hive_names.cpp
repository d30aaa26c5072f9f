#include "shell/sql/hive_names.hpp"

#include <algorithm>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

using enum HiveName::Treatment;

constexpr std::string_view as_int = "CAST($0 AS INT)";

constexpr HiveName names[] = {
    {"abs", Same},
    {"acos", Plugin},
    {"array_contains", Expression, "coalesce(list_contains($1, $2), false)"},
    {"ascii", Plugin},
    {"asin", Plugin},
    {"atan", Same},
    {"avg", Plugin},
    {"base64", Plugin},
    {"bin", Plugin},
    {"cbrt", Plugin},
    {"ceil", Plugin},
    {"ceiling", Plugin},
    {"char_length", Expression, as_int},
    {"character_length", Expression, as_int},
    {"chr", Plugin},
    {"concat", Plugin},
    {"concat_ws", Plugin},
    {"corr", Plugin},
    {"cos", Same},
    {"count", Same},
    {"covar_pop", Same},
    {"covar_samp", Same},
    {"cume_dist", Same},
    {"current_database", Expression, "if(current_schema() = 'main', 'default', current_schema())"},
    {"current_date", Same},
    {"current_user", Refused, "names Hadoop's user"},
    {"date_add", Plugin},
    {"date_sub", Plugin},
    {"datediff", Plugin},
    {"day", Plugin},
    {"dayofmonth", Plugin},
    {"dayofweek", Plugin},
    {"decode", Plugin},
    {"degrees", Same},
    {"dense_rank", Expression, as_int},
    {"encode", Plugin},
    {"exp", Same},
    {"factorial", Plugin},
    {"first_value", Same},
    {"floor", Plugin},
    {"greatest", Plugin},
    {"hash", Plugin},
    {"hex", Plugin},
    {"hour", Plugin},
    {"instr", Plugin},
    {"lag", Same},
    {"last_day", Plugin},
    {"last_value", Same},
    {"lcase", Plugin},
    {"lead", Same},
    {"least", Plugin},
    {"length", Expression, "CAST(udfkit_length($1) AS INT)"},
    {"levenshtein", Plugin},
    {"ln", Plugin},
    {"log", Plugin},
    {"log10", Plugin},
    {"log2", Plugin},
    {"lower", Plugin},
    {"lpad", Plugin},
    {"ltrim", Plugin},
    {"map", Plugin},
    {"map_keys", Expression, "coalesce($0, [])"},
    {"map_values", Expression, "coalesce($0, [])"},
    {"max", Expression, "udfkit_unkeyed($0)"},
    {"md5", Plugin},
    {"min", Same},
    {"minute", Plugin},
    {"mod", Same},
    {"month", Plugin},
    {"ntile", Expression, as_int},
    {"nullif", Same},
    {"octet_length", Expression, "CAST(octet_length(udfkit_cast($1, NULL::BLOB)) AS INT)"},
    {"percent_rank", Same},
    {"pi", Same},
    {"pow", Same},
    {"power", Same},
    {"printf", Plugin},
    {"quarter", Plugin},
    {"radians", Same},
    {"rank", Expression, as_int},
    {"regexp_extract", Plugin},
    {"regexp_replace", Plugin},
    {"regr_avgx", Same},
    {"regr_avgy", Same},
    {"regr_count", Expression, "CAST($0 AS BIGINT)"},
    {"regr_intercept", Plugin},
    {"regr_r2", Plugin},
    {"regr_slope", Plugin},
    {"regr_sxx", Same},
    {"regr_sxy", Same},
    {"regr_syy", Same},
    {"repeat", Expression, "repeat(udfkit_cast($1, NULL::VARCHAR), $2)"},
    {"replace", Plugin},
    {"reverse", Plugin},
    {"round", Plugin},
    {"row_number", Expression, as_int},
    {"rpad", Plugin},
    {"rtrim", Plugin},
    {"second", Plugin},
    {"sha1", Plugin},
    {"sign", Plugin},
    {"sin", Same},
    {"sort_array", Expression, "udfkit_sorted($1)"},
    {"split", Plugin},
    {"sqrt", Plugin},
    {"stddev", Plugin},
    {"stddev_pop", Plugin},
    {"stddev_samp", Plugin},
    {"substr", Plugin},
    {"substring", Plugin},
    {"sum", Expression, "udfkit_narrow($0)"},
    {"tan", Same},
    {"translate", Plugin},
    {"trim", Plugin},
    {"trunc", Plugin},
    {"ucase", Plugin},
    {"unhex", Plugin},
    {"upper", Plugin},
    {"uuid", Expression, "CAST($0 AS VARCHAR)"},
    {"var_pop", Plugin},
    {"var_samp", Plugin},
    {"variance", Plugin},
    {"version", Refused, "names Hive's release"},
    {"weekofyear", Plugin},
    {"year", Plugin},
};

constexpr std::string_view only_in_hive[] = {"context_ngrams",    "create_union",   "extract_union",
                                             "histogram_numeric", "logged_in_user", "ngrams",
                                             "reflect2",          "sentences"};

}  // namespace

std::optional<std::string> explain_if_only_in_hive(std::string_view name) {
  if (std::ranges::find(only_in_hive, name) == std::end(only_in_hive)) return std::nullopt;
  return "the shell lacks Hive's function '" + std::string(name) +
         "'; CREATE FUNCTION can give that name to a plugin's class";
}

std::span<const HiveName> hive_names() { return names; }

const HiveName* find_hive_name(std::string_view name) {
  const auto* found = std::ranges::find(names, name, &HiveName::name);
  return found != std::end(names) ? found : nullptr;
}

}  // namespace udfkit::shell
