#include "shell/tables/table_definition.hpp"

#include <algorithm>
#include <filesystem>

#include "shell/sql/tokens/missing_clauses.hpp"
#include "shell/sql/tokens/spelling.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

TableName take_table_name(loader::TokenCursor& cursor) {
  std::string first = cursor.take_name("a table's name");
  if (!cursor.accept(".")) return {"", first};
  return {first, cursor.take_name("a table's name")};
}

std::string take_local_path(loader::TokenCursor& cursor) {
  std::string path = cursor.peek().value();
  if (path.starts_with("file:/")) path.erase(0, path.starts_with("file:///") ? 7 : 5);
  if (path.empty() || path.find("://") != std::string::npos)
    cursor.refuse("the files must be local; copy them with hadoop fs -get, or mount them");
  if (const char* home = std::getenv("HOME"); path.starts_with("~/") && home != nullptr)
    path.replace(0, 1, home);
  cursor.take_string("a path");
  return std::filesystem::absolute(path);
}

bool has_hive_clause(loader::TokenCursor cursor) {
  for (int depth = 0; !cursor.at_end(); cursor.take()) {
    depth += cursor.sees("(") ? 1 : cursor.sees(")") ? -1 : 0;
    if (depth == 0 && cursor.sees("as") && !cursor.behind(1).is("stored") &&
        !cursor.behind(1).is("defined"))
      return false;
    if (cursor.sees("comment") && cursor.peek(1).kind == loader::TokenCursor::Kind::String)
      return true;
    for (const char* words : {"partitioned by", "clustered by", "skewed by", "row format",
                              "stored as", "stored by", "location", "tblproperties"}) {
      if (depth == 0 && cursor.sees(words)) return true;
    }
  }
  return false;
}

class DefinitionParser : loader::TokenCursor {
 public:
  using TokenCursor::TokenCursor;

  std::optional<TableDefinition> run() {
    if (!accept("create")) return std::nullopt;
    definition_.is_temporary = accept("temporary");
    const bool is_external = accept("external");
    if (!accept("table")) return std::nullopt;
    definition_.if_not_exists = accept("if not exists");
    if (!is_external && !peek().is_name()) return std::nullopt;
    definition_.table = take_table_name(*this);
    if (!is_external && (!sees("(") || !has_hive_clause(*this))) return std::nullopt;
    take_columns(false);
    while (!at_end()) take_clause();
    return definition_;
  }

 private:
  void take_columns(bool are_partitions) {
    expect("(");
    do {
      if (sees("primary key") || sees("foreign key") || (sees("constraint") && sees("key", 3)))
        refuse(lacking("PRIMARY KEY or FOREIGN KEY", "leave it out"));
      const std::string name = take_name("a column's name");
      definition_.columns.push_back({name, take_type(*this), are_partitions});
      if (accept("comment")) take_string("a comment");
    } while (accept(","));
    expect(")");
  }

  void take_clause() {
    if (accept("comment")) {
      take_string("a comment");
    } else if (accept("partitioned by")) {
      take_columns(true);
    } else if (accept("clustered by")) {
      while (!at_end() && !accept("buckets")) take();
    } else if (accept("row format delimited")) {
      take_delimiters();
    } else if (accept("row format serde") || accept("stored as inputformat") ||
               accept("stored as") || accept("stored by")) {
      take_file_kind();
    } else if (accept("outputformat")) {
      take_string("a class");
    } else if (accept("with serdeproperties (") || accept("tblproperties (")) {
      take_properties();
    } else if (accept("location")) {
      definition_.location = take_local_path(*this);
    } else if (sees("skewed by")) {
      refuse(lacking("SKEWED BY", "leave it out"));
    } else {
      refuse("expected PARTITIONED BY, ROW FORMAT, STORED AS, LOCATION or TBLPROPERTIES");
    }
  }

  void take_file_kind() {
    const std::string name = peek().value();
    const std::string kind = loader::to_lower(name.substr(name.rfind('.') + 1));
    const bool is_parquet = kind.find("parquet") != std::string::npos;
    if (!is_parquet && kind != "textfile" && kind != "textinputformat" &&
        kind != "lazysimpleserde") {
      refuse(lacking(kind.starts_with("orc") ? "ORC" : name,
                     "the formats are TEXTFILE and PARQUET, and FROM 'file' reads CSV and JSON"));
    }
    definition_.format.is_parquet |= is_parquet;
    take();
  }

  void take_delimiters() {
    constexpr std::pair<std::string_view, const char*> clauses[] = {
        {"fields terminated by", "field.delim"},
        {"escaped by", "escape.delim"},
        {"collection items terminated by", "collection.delim"},
        {"map keys terminated by", "mapkey.delim"},
        {"lines terminated by", "line.delim"},
        {"null defined as", "serialization.null.format"}};
    for (const auto& [words, key] : clauses) {
      if (accept(words)) take_property(key);
    }
  }

  void take_properties() {
    do {
      const std::string key = take_string("a property");
      expect("=");
      take_property(key);
    } while (accept(","));
    expect(")");
  }

  // Any other property has no bearing on what the files mean.
  void take_property(const std::string& key) {
    const std::string value = peek().value();
    const std::string word = loader::to_lower(value);
    FileFormat& format = definition_.format;
    if (key == "field.delim" || (key == "serialization.format" && !has_field_separator_))
      format.separators[0] = separator_of(value);
    has_field_separator_ |= key == "field.delim";
    // Hive 2 spells it so.
    if (key == "collection.delim" || key == "colelction.delim")
      format.separators[1] = separator_of(value);
    if (key == "mapkey.delim") format.separators[2] = separator_of(value);
    if (key == "serialization.null.format") format.null_text = value;
    if (key == "skip.header.line.count") {
      const auto count = loader::parse_number<decltype(format.header_lines)>(value);
      if (!count) refuse("expected a number of lines");
      format.header_lines = *count;
    }
    if (key == "escape.delim") refuse(lacking("ESCAPED BY", ""));
    if ((key == "line.delim" && separator_of(value) != '\n') ||
        (key == "skip.footer.line.count" && value != "0") ||
        (key == "serialization.encoding" && word != "utf-8" && word != "utf8") ||
        (key == "textinputformat.record.delimiter" && value != "\n") ||
        key == "timestamp.formats" ||
        (word == "true" &&
         (key == "transactional" || key == "serialization.last.column.takes.rest" ||
          key == "parquet.column.index.access" || key == "serialization.escape.crlf" ||
          key == "hive.lazysimple.extended_boolean_literal")))
      refuse("this " + key + " is not supported");
    take_string("a value");
  }

  // Hive takes a number for the character with that code.
  char separator_of(const std::string& value) const {
    const signed char code = loader::parse_number<signed char>(value).value_or(
        static_cast<signed char>(value.size() == 1 ? value[0] : -1));
    if (code < 0) refuse("a separator must be one ASCII character");
    return static_cast<char>(code);
  }

  TableDefinition definition_;
  bool has_field_separator_ = false;
};

}  // namespace

std::optional<TableDefinition> parse_table_definition(std::string_view statement) {
  return DefinitionParser(statement).run();
}

std::optional<LoadData> parse_load_data(std::string_view statement) {
  loader::TokenCursor cursor(statement);
  if (!cursor.accept("load data")) return std::nullopt;
  if (!cursor.accept("local inpath"))
    cursor.refuse(lacking("LOAD DATA without LOCAL INPATH", "only local files can be loaded"));
  LoadData load;
  load.path = take_local_path(cursor);
  load.overwrites = cursor.accept("overwrite");
  cursor.expect("into table");
  load.table = take_table_name(cursor);
  if (cursor.accept("partition (")) {
    do {
      const std::string key = loader::to_lower(cursor.take_name("a partition column"));
      cursor.expect("=");
      load.partition[key] = cursor.peek().kind == loader::TokenCursor::Kind::Number
                                ? cursor.take().value()
                                : cursor.take_string("a value");
    } while (cursor.accept(","));
    cursor.expect(")");
  }
  if (!cursor.at_end()) cursor.refuse("expected the end of the statement");
  return load;
}

}  // namespace udfkit::shell
