// Hive's CREATE TABLE and LOAD DATA, parsed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace udfkit::shell {

struct TableName {
  std::string database;  // May be empty.
  std::string name;
};

struct ColumnDefinition {
  std::string name;
  std::string type;  // As DuckDB spells it.
  bool is_partition = false;
};

struct FileFormat {
  bool is_parquet = false;
  // Between fields, and then at each level of nesting.
  std::string separators =
      "\1\2\3\4\5\6\7\10\13\16\17\20\21\22\23\24\25\26\27\30\31\32\34\35\36\37";
  std::string null_text = "\\N";
  unsigned header_lines = 0;
};

struct TableDefinition {
  TableName table;
  bool is_temporary = false;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
  FileFormat format;
  std::optional<std::string> location;  // Absolute.
};

struct LoadData {
  TableName table;
  std::string path;  // Absolute.
  bool overwrites = false;
  std::map<std::string, std::string> partition;  // By name in lower case.
};

// Nothing for any other statement, and for a CREATE TABLE that has no clause of Hive's.
std::optional<TableDefinition> parse_table_definition(std::string_view statement);
std::optional<LoadData> parse_load_data(std::string_view statement);

}  // namespace udfkit::shell
