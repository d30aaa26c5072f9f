#include "running.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::sqlite {
namespace {

std::vector<std::string> running_statements(sqlite3* database) {
  std::vector<std::string> texts;
  for (sqlite3_stmt* statement = nullptr;
       (statement = sqlite3_next_stmt(database, statement)) != nullptr;) {
    if (sqlite3_stmt_busy(statement) != 0 && sqlite3_sql(statement) != nullptr)
      texts.emplace_back(sqlite3_sql(statement));
  }
  return texts;
}

bool calls(std::string_view sql, std::string_view name) {
  for (std::size_t at = 0; (at = sql.find(name, at)) != std::string_view::npos;) {
    const bool starts_word = at == 0 || !loader::is_plain_name(sql.substr(at - 1, 1));
    at += name.size();
    if (starts_word && loader::trim(sql.substr(at)).starts_with('(')) return true;
  }
  return false;
}

// A row of EXPLAIN.
struct Instruction {
  std::string opcode;
  int p1 = 0;
  int p2 = 0;
  int p3 = 0;
  std::string p4;
  bool is_in_trigger = false;
};
using Program = std::span<const Instruction>;

std::vector<Instruction> program_of(sqlite3* database, const std::string& sql) {
  const Statement rows = prepare(database, "EXPLAIN " + sql);
  const auto text_at = [&](int column) -> std::string {
    const unsigned char* text = sqlite3_column_text(rows.get(), column);
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
  };
  std::vector<Instruction> program;
  while (rows && sqlite3_step(rows.get()) == SQLITE_ROW) {
    // Each trigger's program follows the main one, and is numbered from 0 again.
    program.push_back({text_at(1), sqlite3_column_int(rows.get(), 2),
                       sqlite3_column_int(rows.get(), 3), sqlite3_column_int(rows.get(), 4),
                       loader::to_lower(text_at(5)),
                       sqlite3_column_int(rows.get(), 0) != std::ssize(program)});
  }
  return program;
}

std::string operand_for(const sqlite3_vtab* table) {
  return fmt::format("vtab:{:x}", reinterpret_cast<std::uintptr_t>(table));
}

// A window's aggregate is asked for its value, or, with EXCLUDE, is finished and then emptied.
bool is_window(Program program, int accumulator) {
  for (std::size_t index = 0; index + 2 < program.size(); ++index) {
    if (program[index].p1 != accumulator) continue;
    if (program[index].opcode == "AggValue" ||
        (program[index].opcode == "AggFinal" && program[index + 1].opcode == "Copy" &&
         program[index + 2].opcode == "Null"))
      return true;
  }
  return false;
}

// SQLite computes the arguments of an aggregate that may take JSON anew at each use of a row.
bool feeds_window(Program program, std::size_t call) {
  for (const Instruction& next : program.subspan(call)) {
    if (next.opcode == "AggStep") return is_window(program, next.p3);
    for (const char* end_of_row : {"ResultRow", "Yield", "Insert", "SorterInsert", "Halt"}) {
      if (next.opcode == end_of_row) return false;
    }
  }
  return false;
}

void require_one_instance(sqlite3* database, const std::string& name, std::string_view opcode,
                          std::string_view operand) {
  for (const std::string& sql : running_statements(database)) {
    const std::vector<Instruction> program = program_of(database, sql);
    for (std::size_t index = 0; index < program.size(); ++index) {
      const Instruction& instruction = program[index];
      if (instruction.opcode != opcode || !instruction.p4.starts_with(operand)) continue;
      if (instruction.is_in_trigger) {
        throw loader::Error(name +
                            " keeps state between rows, which SQLite would drop each time that the "
                            "trigger fires; call it in the statement itself");
      }
      if (opcode == "Function" && feeds_window(program, index)) {
        throw loader::Error(name +
                            " keeps state between rows, but SQLite computes this window's argument "
                            "more than once; call it in a subquery, and use that column");
      }
    }
  }
}

}  // namespace

// The parser looks for an interrupt at each space.
bool is_interrupted(sqlite3* database) {
  sqlite3_stmt* none = nullptr;
  return sqlite3_prepare_v2(database, " ", -1, &none, nullptr) == SQLITE_INTERRUPT;
}

std::function<bool()> interrupt_check(sqlite3* database) {
  if (sqlite3_libversion_number() < 3'041'000) return nullptr;
  // The headers may be older than the SQLite that runs, and its table of routines only grows.
  constexpr std::size_t routines_after_error_offset = 8;
  const auto* routines = reinterpret_cast<int (*const*)(sqlite3*)>(&sqlite3_api->error_offset);
  return [database, ask = routines[routines_after_error_offset + 1]] { return ask(database) != 0; };
}

// SQLITE_DIRECTONLY misses a schema that another connection to a shared cache has read, and the
// SQL that FTS4 makes of its `uncompress` option. That has the name in quotes.
void require_direct_call(sqlite3* database) {
  bool is_typed = false;
  bool is_quoted = false;
  for (const std::string& sql : running_statements(database)) {
    const std::string lower = loader::to_lower(sql);
    is_typed = is_typed || calls(lower, "udfkit");
    is_quoted = is_quoted || calls(lower, "\"udfkit\"");
  }
  if (!is_typed || is_quoted) {
    throw loader::Error(
        "unsafe use of udfkit(): only a statement's own text may call it, with no quotes around "
        "the name");
  }
}

void require_one_instance(sqlite3* database, const std::string& name) {
  require_one_instance(database, name, "Function", name + "(");
}

void require_one_cursor(sqlite3* database, const std::string& name, const sqlite3_vtab* table) {
  require_one_instance(database, name, "VOpen", operand_for(table));
}

void require_no_call_from(sqlite3* database, const std::string& name, const sqlite3_vtab* table,
                          int first_column) {
  for (const std::string& sql : running_statements(database)) {
    std::set<int> cursors;
    bool is_comparing = false;
    for (const auto& [opcode, p1, p2, p3, p4, is_in_trigger] : program_of(database, sql)) {
      if (opcode == "VOpen" && p4 == operand_for(table)) cursors.insert(p1);
      if (opcode == "VColumn") is_comparing |= cursors.contains(p1) && p2 >= first_column;
      if (opcode == "Ne" || opcode == "Once") is_comparing = false;  // Once starts a constant.
      if (is_comparing && opcode == "Function" && !p4.starts_with("udfkit_as(")) {
        throw loader::Error(name +
                            ": SQLite computes each argument after the 16th twice, so it may not "
                            "call a function; compute it in a WITH ... AS MATERIALIZED");
      }
    }
  }
}

}  // namespace udfkit::sqlite
