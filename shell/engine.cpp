#include "shell/engine.hpp"

#include <duckdb/main/client_config.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/database.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>
#include <duckdb/parser/statement/transaction_statement.hpp>
#include <duckdb/transaction/meta_transaction.hpp>
#include <regex>

#include "calls/dispatchers.hpp"
#include "calls/session_state.hpp"
#include "shell/built_ins.hpp"
#include "shell/connection.hpp"
#include "shell/databases.hpp"
#include "shell/hive_tables.hpp"
#include "shell/log_guard.hpp"
#include "shell/macros.hpp"
#include "shell/opening.hpp"
#include "shell/results.hpp"
#include "shell/sql/hive_names.hpp"
#include "shell/sql/tokens/missing_clauses.hpp"
#include "shell/sql/tokens/spelling.hpp"
#include "shell/sql/tree/rewrite.hpp"
#include "shell/sql/tree/table_names.hpp"
#include "shell/views.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::shell {
namespace {

// Without DuckDB's quotation of the query, which shows the translated text.
loader::Error to_loader_error(const std::exception& exception, std::string_view typed = {},
                              const Translation* translation = nullptr) {
  const duckdb::ErrorData error(exception);
  if (error.Type() == duckdb::ExceptionType::INTERRUPT)
    return loader::Error("cancelled", UDFKIT_CANCELLED);
  const std::string& raw = error.RawMessage();
  if (error.Type() == duckdb::ExceptionType::INTERNAL)
    return loader::Error("INTERNAL error in DuckDB: " + raw.substr(0, raw.find("\n\nStack Trace")));
  if (raw.starts_with("The CSV Parser state machine reached an invalid state"))
    return loader::Error(
        "a text file mixes its line ends (LF, CRLF, CR); make them alike, as with dos2unix");
  const std::string cause(loader::trim(std::string_view(raw).substr(0, raw.rfind("\n\nLINE "))));
  const auto position = error.ExtraInfo().find("position");
  if (translation == nullptr || position == error.ExtraInfo().end())
    return loader::Error(loader::mask_credentials(cause));
  return loader::SyntaxError(cause, typed,
                             translation->typed_position(std::stoull(position->second)));
}

std::string point_to_duckdbs_own(const loader::Function& function) {
  if (!function.is_built_in || find_hive_name(function.name) == nullptr) return "";
  return ". This is Hive's " + function.name + "; duckdb." + function.name + "(...) is DuckDB's";
}

bool has_call_of(std::string_view statement, const std::string& full_name) {
  for (loader::TokenCursor cursor(statement); !cursor.at_end(); ++cursor.next) {
    if (cursor.peek().is_name() && cursor.peek(1).is(".") && cursor.peek(2).is_name() &&
        cursor.peek(3).is("(") &&
        loader::to_lower(cursor.peek().value() + "." + cursor.peek(2).value()) == full_name)
      return true;
  }
  return false;
}

}  // namespace

class Engine::Implementation {
 public:
  Implementation(const loader::Host& host, const std::filesystem::path& data_file)
      : database(open_database(host, data_file)),
        connection(database),
        session(
            host.start_session({[this] { return engine_functions(); }, explain_if_only_in_hive})),
        databases_(connection, *session),
        tables_(connection, databases_),
        macros_(connection, *session, databases_) {
    duck::attach_session(*connection.context, session);
    duck::SessionState::of(*connection.context).hint_for_refusal = point_to_duckdbs_own;
    duck::SessionState::of(*connection.context).is_typed_in_full = [this](const std::string& name) {
      return has_call_of(running_text_, name);
    };
    duckdb::ClientConfig& config = duckdb::ClientConfig::GetConfig(*connection.context);
    config.enable_progress_bar = true;
    config.print_progress_bar = false;
  }

  void run(std::string_view typed, ResultSink& sink) {
    const std::string text = loader::substitute_variables(typed, session->settings());
    refuse_missing_statement(text);
    const std::optional<loader::Statement> statement = loader::parse_statement(text);
    try {
      if (statement) {
        if (connection.HasActiveTransaction()) loader::refuse_in_transaction(*statement);
        return std::visit([&](const auto& each) { run_statement(each, sink); }, *statement);
      }
      running_text_ = text;
      const auto held_catalog = session->hold_catalog();
      if (!tables_.run(text) && !macros_.run_drop(text) && !create_macro(text)) run_sql(text, sink);
    } catch (const loader::Error&) {
      throw;
    } catch (const std::exception& exception) {
      throw to_loader_error(exception);
    }
  }

  duckdb::DuckDB database;
  Connection connection;
  const std::shared_ptr<loader::Session> session;

 private:
  template <class Statement>
  void run_statement(const Statement& statement, ResultSink& sink) {
    if constexpr (std::is_same_v<Statement, loader::Set>) {
      // One zone serves Hive's functions and DuckDB's types.
      if (statement.key == "hive.local.time.zone") {
        if (statement.value && loader::equals_ignoring_case(*statement.value, "local"))
          return run_sql("RESET TimeZone", sink);
        return run_statement(loader::Set{"TimeZone", statement.value}, sink);
      }
      if (is_duckdb_setting(statement.key) && statement.value)
        return run_sql(duckdb_set(statement), sink);
      if (is_duckdb_setting(statement.key)) return show_duckdb_setting(statement.key, sink);
    }
    if constexpr (requires { macros_.run(statement, sink); }) {
      if (macros_.run(statement, sink)) return;
    }
    if constexpr (requires { databases_.run(statement); }) {
      databases_.run(statement);
    } else if (const std::vector<std::string> lines = session->execute(statement); !lines.empty()) {
      sink.lines(lines);
    }
  }

  // DuckDB knows neither the session's functions nor whether the metastore could be read.
  void explain_unknown_function(const duckdb::ErrorData& error) const {
    const auto& details = error.ExtraInfo();
    if (error.Type() != duckdb::ExceptionType::CATALOG || !details.contains("name") ||
        !details.contains("type") || !details.at("type").ends_with("Function"))
      return;
    const std::string name = loader::to_lower(details.at("name"));
    if (std::ranges::binary_search(session->function_names(), name)) return;
    throw loader::Error(session->explain_unknown(details.at("name")));
  }

  bool is_duckdb_setting(const std::string& key) const {
    return duckdb::DBConfig::GetOptionByName(key) != nullptr ||
           database.instance->config.extension_parameters.contains(key);
  }

  void show_duckdb_setting(const std::string& key, ResultSink& sink) {
    const auto result =
        connection.Query("SELECT current_setting(" + quoted_text(key) + ")::varchar");
    if (result->HasError()) result->ThrowError();
    const std::string line =
        key + "=" + loader::mask_credentials(result->GetValue(0, 0).ToString());
    sink.lines({&line, 1});
  }

  // DuckDB knows no GMT+8, and reads UTC+10 as UTC+1. In tzdata's names the sign is reversed.
  static std::optional<std::string> region_of_offset(const std::string& zone) {
    static const std::regex offset("'?(?:GMT|UTC)([+-])([0-9]{1,2}):?([0-9]{2})?'?");
    std::smatch parts;
    if (zone.size() > 16 || !std::regex_match(zone, parts, offset)) return std::nullopt;
    if (parts[3].matched && parts[3] != "00")
      throw loader::Error(
          "the shell takes no offset with minutes; name a region, such as Asia/Kolkata");
    return std::string("'Etc/GMT") + (parts[1] == "+" ? "-" : "+") +
           std::to_string(std::stoi(parts[2])) + "'";
  }

  // The value stays text: DuckDB converts it to the setting's type.
  static std::string duckdb_set(const loader::Set& set) {
    if (loader::equals_ignoring_case(set.key, "TimeZone")) {
      if (const auto region = region_of_offset(*set.value)) return "SET TimeZone = " + *region;
    }
    if (set.value->find_first_of("'\"[") == 0) return "SET " + set.key + " = " + *set.value;
    return "SET " + set.key + " = " + typed_text(*set.value);
  }

  Translation translate_tokens(loader::TokenCursor tokens) const {
    return translate(std::move(tokens), *session, [this](const std::string& name) {
      return macros_.all().contains(loader::to_lower(name));
    });
  }

  Callables callables() const {
    return {*session, macros_.all(), std::bind_front(&Databases::has_function, &databases_)};
  }

  // Returns whether the statement is Hive's CREATE TEMPORARY MACRO.
  bool create_macro(const std::string& text) {
    loader::TokenCursor cursor(text);
    auto header = Macros::take_header(cursor);
    if (!header) return false;
    const std::size_t name_start = cursor.tokens[3].position;
    const std::string definition = text.substr(name_start, cursor.tokens.back().end() - name_start);
    const Translation translation = translate_tokens(Macros::as_query(std::move(cursor)));
    try {
      duck::ExpressionPointer body = Macros::parse_body(translation.sql);
      rewrite_body(body, translation, callables());
      macros_.create(std::move(*header), std::move(body), definition);
    } catch (const duckdb::Exception& exception) {
      explain_unknown_function(duckdb::ErrorData(exception));
      throw to_loader_error(exception, text, &translation);
    }
    return true;
  }

  void run_sql(const std::string& text, ResultSink& sink) {
    const Translation translation = translate_tokens(loader::TokenCursor(text));
    try {
      for (const std::string& qualifier : translation.qualifiers)
        databases_.provide_schema(qualifier);
      duckdb::Parser parser(connection.context->GetParserOptions());
      parser.ParseQuery(translation.sql);
      for (auto& statement : parser.statements) {
        resolve_tables(*statement, [&](std::string& schema, const std::string& name) {
          databases_.qualify(schema, name);
        });
        tables_.adjust_drop(*statement);
        rewrite_calls(*statement, translation, callables());
        execute(std::move(statement), sink);
      }
    } catch (const loader::Error&) {
      throw;
    } catch (const std::exception& exception) {
      const duckdb::ErrorData error(exception);
      if (update_types_of_views(*connection.context, error)) return run_sql(text, sink);
      if (error.Type() == duckdb::ExceptionType::PARSER) refuse_missing_clauses(text);
      explain_unknown_function(error);
      throw to_loader_error(exception, text, &translation);
    }
  }

  void execute(duckdb::unique_ptr<duckdb::SQLStatement> statement, ResultSink& sink) {
    if (statement->type == duckdb::StatementType::MULTI_STATEMENT) {
      for (auto& part : statement->Cast<duckdb::MultiStatement>().statements)
        execute(std::move(part), sink);
      return;
    }
    refuse_commit_after_failure(*statement);
    log_guard_.prepare_for(*statement);
    duckdb::ClientContext& context = *connection.context;
    const bool is_explain = statement->type == duckdb::StatementType::EXPLAIN_STATEMENT;
    display_strings_.clear();
    duck::collect_display_strings(context, is_explain ? &display_strings_ : nullptr);
    // DuckDB expands a PRAGMA only when it parses the text itself.
    const auto result = statement->type == duckdb::StatementType::PRAGMA_STATEMENT
                            ? context.Query(statement->query, true)
                            : context.Query(std::move(statement), true);
    if (result->HasError()) result->ThrowError();
    if (is_explain) return sink.lines(with_display_strings(plan_lines(*result)));
    if (result->properties.return_type == duckdb::StatementReturnType::QUERY_RESULT)
      send_rows(context, *result, sink);
  }

  // DuckDB would roll back without a word.
  void refuse_commit_after_failure(const duckdb::SQLStatement& statement) {
    const auto* ending = dynamic_cast<const duckdb::TransactionStatement*>(&statement);
    if (ending != nullptr && ending->info->type == duckdb::TransactionType::COMMIT &&
        connection.HasActiveTransaction() &&
        duckdb::ValidChecker::IsInvalidated(connection.context->ActiveTransaction()))
      throw loader::Error(
          "a statement of this transaction has failed, so it can only be rolled back");
  }

  std::vector<std::string> with_display_strings(std::vector<std::string> lines) const {
    if (!display_strings_.empty()) lines.emplace_back("Functions:");
    for (const std::string& shown : display_strings_) {
      if (std::ranges::find(lines, "  " + shown) == lines.end()) lines.push_back("  " + shown);
    }
    return lines;
  }

  std::map<std::string, loader::EngineFunction> engine_functions() {
    if (built_ins_.empty()) built_ins_ = list_built_ins(*database.instance);
    auto functions = built_ins_;
    for (const auto& [name, macro] : macros_.all()) functions.try_emplace(name);
    return functions;
  }

  Databases databases_;
  HiveTables tables_;
  Macros macros_;
  LogGuard log_guard_{connection};
  std::string running_text_;
  std::vector<std::string> display_strings_;
  std::map<std::string, loader::EngineFunction> built_ins_;
};

Engine::Engine(const loader::Host& host, const std::filesystem::path& data_file) try
    : implementation_(std::make_unique<Implementation>(host, data_file)) {
} catch (const duckdb::Exception& exception) {
  throw to_loader_error(exception);
}

Engine::~Engine() = default;

void Engine::run(std::string_view statement, ResultSink& sink) {
  implementation_->run(statement, sink);
}

bool Engine::runs_queries() { return true; }

void Engine::cancel() { implementation_->connection.Interrupt(); }

std::optional<double> Engine::progress() const {
  const double percentage = implementation_->connection.GetQueryProgress();
  return percentage < 0 ? std::nullopt : std::optional(percentage / 100);
}

loader::Session& Engine::session() { return *implementation_->session; }

duckdb::Connection& Engine::connection() { return implementation_->connection; }

}  // namespace udfkit::shell
