#include "running.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "sql_text.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::sqlite {
namespace {

std::vector<std::string> running_statements(sqlite3* database) {
  std::vector<std::string> texts;
  for (sqlite3_stmt* statement : statements_under_way(database)) {
    if (sqlite3_sql(statement) != nullptr) texts.emplace_back(sqlite3_sql(statement));
  }
  return texts;
}

bool is_udfkit_in_a_table_definition(sqlite3* database) {
  for (const Statement names = prepare(database, "PRAGMA database_list");
       sqlite3_step(names.get()) == SQLITE_ROW;) {
    const Statement definitions =
        prepare(database,
                "SELECT sql FROM " + loader::in_quotes(text_at(names, 1), '"') + ".sqlite_master");
    int status = SQLITE_OK;
    while ((status = sqlite3_step(definitions.get())) == SQLITE_ROW) {
      if (!calls_in(text_at(definitions, 0), "udfkit").empty()) return true;
    }
    if (status != SQLITE_DONE) return true;
  }
  return false;
}

// A row of EXPLAIN.
struct Instruction {
  int address = 0;  // Each trigger's program follows the main one, and is numbered from 0 again.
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
  std::vector<Instruction> program;
  while (rows && sqlite3_step(rows.get()) == SQLITE_ROW) {
    program.push_back({sqlite3_column_int(rows.get(), 0), text_at(rows, 1),
                       sqlite3_column_int(rows.get(), 2), sqlite3_column_int(rows.get(), 3),
                       sqlite3_column_int(rows.get(), 4), loader::to_lower(text_at(rows, 5)),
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

// The addresses of the instructions that use a stateful function.
std::vector<std::size_t> stateful_uses(Program program, const std::string& name,
                                       std::string_view opcode, std::string_view operand) {
  std::vector<std::size_t> uses;
  for (std::size_t address = 0; address < program.size(); ++address) {
    if (program[address].opcode != opcode || !program[address].p4.starts_with(operand)) continue;
    if (program[address].is_in_trigger) {
      throw loader::Error(name +
                          " keeps state between rows, which SQLite would drop each time that the "
                          "trigger fires; call it in the statement itself");
    }
    uses.push_back(address);
  }
  return uses;
}

// Whether a function may be called between reading a column and comparing it.
bool calls_before_comparing(Program program, std::size_t read) {
  for (std::size_t address = read + 1; address < program.size(); ++address) {
    const auto& [own_address, opcode, p1, p2, p3, p4, is_in_trigger] = program[address];
    if (opcode == "Ne" && (p1 == program[read].p3 || p3 == program[read].p3)) return false;
    if (opcode == "Function" && !p4.starts_with("udfkit_as(")) return true;
    // A subquery is a subroutine. It is computed once if it starts with Once.
    const std::size_t target = address + static_cast<std::size_t>(p2 - own_address);
    if (opcode == "Gosub" && program[target].opcode != "Once") return true;
    if (opcode == "Once") address = target - 1;
  }
  return false;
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

std::vector<sqlite3_stmt*> statements_under_way(sqlite3* database) {
  std::vector<sqlite3_stmt*> statements;
  for (sqlite3_stmt* each = nullptr; (each = sqlite3_next_stmt(database, each)) != nullptr;) {
    if (sqlite3_stmt_busy(each) != 0) statements.push_back(each);
  }
  return statements;
}

bool may_call(sqlite3_stmt* statement, const std::string& name, loader::FunctionKind kind) {
  if (sqlite3_sql(statement) == nullptr) return false;
  const auto program = program_of(sqlite3_db_handle(statement), sqlite3_sql(statement));
  return program.empty() || std::ranges::any_of(program, [&](const Instruction& each) {
           return kind == loader::FunctionKind::Table ? each.opcode == "VOpen"
                                                      : each.p4.starts_with(name + "(");
         });
}

// SQLITE_DIRECTONLY misses the SQL that FTS4 makes of its `uncompress` option, which has the name
// in quotes. It also misses a table's definition that another connection to a shared cache has
// read.
void require_direct_call(sqlite3* database) {
  std::vector<CallInText> calls;
  bool uses_table = false;
  for (const std::string& sql : running_statements(database)) {
    std::ranges::copy(calls_in(sql, "udfkit"), std::back_inserter(calls));
    uses_table |= std::ranges::any_of(program_of(database, sql), [](const Instruction& each) {
      return each.opcode == "OpenRead" || each.opcode == "OpenWrite";
    });
  }
  if (calls.empty() || std::ranges::any_of(calls, &CallInText::is_quoted)) {
    throw loader::Error(
        "unsafe use of udfkit(): only a statement's own text may call it, with no quotes around "
        "the name");
  }
  if (uses_table && is_udfkit_in_a_table_definition(database)) {
    throw loader::Error(
        "unsafe use of udfkit(): the database's schema calls it too, so a statement that uses a "
        "table may not");
  }
}

void require_one_instance(sqlite3* database, const std::string& name) {
  for (const std::string& sql : running_statements(database)) {
    const std::vector<Instruction> program = program_of(database, sql);
    const std::vector<std::size_t> uses = stateful_uses(program, name, "Function", name + "(");
    const std::vector<CallInText> calls = calls_in(sql, name);
    // A view or an alias gives the program more calls than the text has.
    if (uses.size() > calls.size() || std::ranges::any_of(calls, &CallInText::may_be_merged) ||
        std::ranges::any_of(uses, [&](std::size_t use) { return feeds_window(program, use); })) {
      throw loader::Error(name +
                          " keeps state between rows, but here SQLite may copy or move its call; "
                          "call it in a subquery that ends in LIMIT -1 OFFSET 0");
    }
  }
}

void require_one_cursor(sqlite3* database, const std::string& name, const sqlite3_vtab* table,
                        std::vector<std::string>& checked) {
  std::vector<std::string> running = running_statements(database);
  if (running == checked) return;
  for (const std::string& sql : running)
    stateful_uses(program_of(database, sql), name, "VOpen", operand_for(table));
  checked = std::move(running);
}

void require_no_call_from(sqlite3* database, const std::string& name, const sqlite3_vtab* table,
                          int first_column) {
  for (const std::string& sql : running_statements(database)) {
    const std::vector<Instruction> program = program_of(database, sql);
    std::set<int> cursors;
    for (std::size_t address = 0; address < program.size(); ++address) {
      const Instruction& each = program[address];
      if (each.opcode == "VOpen" && each.p4 == operand_for(table)) cursors.insert(each.p1);
      if (each.opcode == "VColumn" && cursors.contains(each.p1) && each.p2 >= first_column &&
          calls_before_comparing(program, address)) {
        throw loader::Error(name +
                            ": SQLite computes each argument after the 16th twice, so it may not "
                            "call a function; compute it in a WITH ... AS MATERIALIZED");
      }
    }
  }
}

}  // namespace udfkit::sqlite
