// Where an engine starts: one Host a home folder, and one Session a connection.
// Both are safe on any thread, and a session may outlive its host.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/loader/function.hpp"
#include "udfkit/loader/statement.hpp"

namespace spdlog {
class logger;
}

namespace udfkit::loader {

// UDFKIT_HOME, else $XDG_DATA_HOME/udfkit, else ~/.local/share/udfkit.
std::filesystem::path default_home();

// The udfkit-worker that is installed with the program or library that has this loader, if any.
std::filesystem::path installed_worker();

inline constexpr std::string_view default_database = "default";

// Before a name, it finds the built-in function whatever else has that name.
inline constexpr std::string_view built_in_prefix = "built-in:";

struct FetchRequest {
  std::string uri;  // It may hold a password or a token, which must reach no message.
  std::size_t max_size = 0;
  std::chrono::seconds time_limit{};
};

// Returns the file's bytes, or throws an Error that gives only the cause.
using Fetcher = std::function<std::string(const FetchRequest&)>;

// A list for which being empty is not the same as being left out.
template <class Item>
class OptionalList : public std::vector<Item> {
 public:
  using std::vector<Item>::vector;
  OptionalList(std::vector<Item> items) : std::vector<Item>(std::move(items)) {}

  static OptionalList left_out() {
    OptionalList list;
    list.was_left_out_ = true;
    return list;
  }

  bool is_given() const { return !was_left_out_ || !this->empty(); }

 private:
  bool was_left_out_ = false;
};

using PathList = OptionalList<std::filesystem::path>;

// Where statements and permanent functions may take plugins and data files from. With neither list
// given, that is anywhere. The auxpath and the built-ins that the host names are always allowed.
struct LoadPolicy {
  // They may take none, and no statement may change the permanent functions or the databases.
  bool forbids_loading = false;
  // A file is allowed if it lies under one of these, once links are followed, or has one of these.
  PathList folders = PathList::left_out();
  OptionalList<std::string> digests = OptionalList<std::string>::left_out();
};

// The environment adds to these, as options.hpp describes.
struct HostOptions {
  std::filesystem::path home = default_home();
  // Plugins, or folders of them, whose functions every session can call by their default names.
  // If it is left out, UDFKIT_AUXPATH lists them, with commas, and the policy holds for them.
  PathList auxpath = PathList::left_out();
  // Without it or a log_file, the loader writes nothing.
  std::shared_ptr<spdlog::logger> logger = nullptr;
  // By URI scheme, such as "https". The loader itself reads only local files.
  std::map<std::string, Fetcher> fetchers = {};
  // Plugins that come with the host, such as hive.so. They run in place, like its own libraries,
  // and any other function hides theirs. With any, `reflect` is built in too.
  std::vector<std::filesystem::path> built_ins = {};
  // The program udfkit-worker. Without it nothing can be fenced, and ADD JAR loads a plugin at
  // once.
  std::filesystem::path worker = {};
  // Every function runs in a worker, whatever a statement says.
  bool fences_everything = false;
  // Hears on which thread a plugin's code starts to run in this process, and with null that it has
  // stopped.
  void (*on_plugin_code)(const char* call_text) = nullptr;
  LoadPolicy policy = {};
  // As fences_everything, but the built-ins stay in this process.
  bool fences_users_plugins = false;
  // Asked now and then by a thread that waits for a worker or for the home's lock. If it says yes,
  // that wait fails with UDFKIT_CANCELLED.
  std::function<bool()> is_interrupted = nullptr;
  // Messages of at least log_level are appended to this file, whatever the logger does with them.
  std::filesystem::path log_file = {};
  std::string log_level = {};  // debug, info, warning or error. If it is empty, info.

  // Takes hive.so and the worker from a udfkit that is installed, or built, in this folder.
  void use_installation(const std::filesystem::path& prefix) {
    built_ins = {prefix / "lib/udfkit/plugins/hive.so"};
    worker = prefix / "bin/udfkit-worker";
  }
};

// One of the engine's own functions, for SHOW FUNCTIONS and DESCRIBE FUNCTION.
struct EngineFunction {
  std::string summary;
  std::string help;
};

struct SessionOptions {
  // By lower-case name. Called when a statement needs them.
  std::function<std::map<std::string, EngineFunction>()> engine_functions = nullptr;
  // The engine's own message for a lower-case name that no function has, if it has one.
  std::function<std::optional<std::string>(std::string_view name)> explain_unknown = nullptr;
};

class Session {
 public:
  virtual ~Session() = default;

  // Returns the lines of the answer. A statement that fails changes nothing.
  virtual std::vector<std::string> execute(const Statement& statement) = 0;

  // While the answer is held, names keep the permanent functions and the plugins that they have
  // now. Hold it while a query is bound, so that all its calls get one version. Holds that overlap
  // share the first one's functions. Without any, each lookup sees the latest.
  virtual std::shared_ptr<const void> hold_catalog() = 0;

  // A copy in which every name keeps what it means now, and which runs no statement. Garbage
  // collection leaves its files. It serves
  // queries that overlap, or that look their names up as they run.
  virtual std::shared_ptr<Session> snapshot() const = 0;

  // What `name` or `database.name` in a query stands for. Nothing means that it is the engine's to
  // resolve.
  virtual std::optional<Function> find_function(std::string_view name) const = 0;

  // The same for what its manifest says, or null. It is valid while the session lives, and costs no
  // look at the function's data files.
  virtual const ClassInfo* find_info(std::string_view name) const = 0;

  // Sorted, with the engine's own. Of a metastore that cannot be read, it has the names that may be
  // there, so that a call of one gets the reason.
  virtual std::vector<std::string> function_names() const = 0;

  // The message for a name that no function has, with what may have been meant.
  virtual std::string explain_unknown(std::string_view name) const = 0;

  // It changes whenever a name may have come to mean something else, also through another process.
  virtual std::uint64_t revision() const = 0;

  // False for all but the default if the metastore cannot be read.
  virtual bool has_database(std::string_view name) const = 0;
  virtual std::string current_database() const = 0;

  virtual std::map<std::string, std::string> settings() const = 0;
};

// Runs function statements given as text, up to the first that fails. Any other kind is an Error.
// Returns the lines of their answers, joined. See also refuse_in_transaction.
std::string execute_script(Session& session, std::string_view script,
                           bool is_in_transaction = false);

// Every name by which a query can call one of the session's functions, for an engine that must
// register them. One that cannot be used counts as a scalar, so that a call gets its error.
std::map<std::string, FunctionKind> callable_names(const Session& session);

// As find_function, but an Error unless there is such a function, of this kind if one is given.
Function require_function(const Session& session, std::string_view name,
                          std::optional<FunctionKind> kind = std::nullopt);

struct RemovedFile {
  std::filesystem::path path;
  std::uintmax_t size = 0;
};

class Host {
 public:
  explicit Host(HostOptions options = {});

  std::shared_ptr<Session> start_session(SessionOptions options = {}) const;

  // Removes the stored files that no permanent function and no running session uses.
  std::vector<RemovedFile> collect_garbage() const;

  // Puts the last good state in place of a damaged or missing metastore. Returns where the damaged
  // file is kept, if there was one.
  std::optional<std::filesystem::path> restore_metastore() const;

  struct Shared;

 private:
  std::shared_ptr<Shared> shared_;
};

}  // namespace udfkit::loader
