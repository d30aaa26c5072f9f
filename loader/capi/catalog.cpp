// Sessions, their statements and their names.
#include <fmt/format.h>

#include "handles.hpp"

struct UdfkitHold {
  std::shared_ptr<const void> catalog;
};

using namespace udfkit::capi;
namespace loader = udfkit::loader;

namespace {

struct Names : UdfkitNames {
  explicit Names(const loader::Session& session)
      : UdfkitNames(), kinds_by_name(loader::callable_names(session)) {
    for (const auto& [name, kind] : kinds_by_name) {
      name_list.push_back(name.c_str());
      kind_list.push_back(static_cast<std::int32_t>(kind));
    }
    name_list.push_back(nullptr);
    size = sizeof(UdfkitNames);
    count = std::ssize(kind_list);
    names = name_list.data();
    kinds = kind_list.data();
  }

  std::map<std::string, loader::FunctionKind> kinds_by_name;
  std::vector<const char*> name_list;
  std::vector<std::int32_t> kind_list;
};

bool is_temporary(std::int32_t flags) { return (flags & UDFKIT_TEMPORARY) != 0; }

loader::OnConflict on_conflict_in(std::int32_t flags) {
  if ((flags & UDFKIT_OR_REPLACE) != 0) return loader::OnConflict::Replace;
  return (flags & UDFKIT_IF_NOT_EXISTS) != 0 ? loader::OnConflict::Keep : loader::OnConflict::Fail;
}

// In a statement, a bare name would mean a temporary plugin first.
std::string plugin_name(const UdfkitSession& session, const std::string& name, std::int32_t flags) {
  if (is_temporary(flags) || name.find('.') != std::string::npos) return name;
  return session.session->current_database() + "." + name;
}

void run(UdfkitSession& session, const loader::Statement& statement, char** answer = nullptr) {
  if (session.is_in_transaction) loader::refuse_in_transaction(statement);
  const std::vector<std::string> lines = session.session->execute(statement);
  if (answer != nullptr) *answer = new_text(fmt::to_string(fmt::join(lines, "\n")));
}

}  // namespace

const UdfkitFailure* udfkit_start_session(UdfkitHome* home, UdfkitSession** session) {
  return guarded([&] {
    *session = new UdfkitSession{home->host.start_session(), home->validates_inputs};
  });
}

void udfkit_end_session(UdfkitSession* session) { delete session; }

const UdfkitFailure* udfkit_execute(UdfkitSession* session, const char* statements, char** answer) {
  return guarded([&] {
    const std::string lines =
        loader::execute_script(*session->session, statements, session->is_in_transaction);
    if (answer != nullptr) *answer = new_text(lines);
  });
}

void udfkit_set_in_transaction(UdfkitSession* session, int32_t is_in_transaction) {
  session->is_in_transaction = is_in_transaction != 0;
}

const UdfkitFailure* udfkit_add_jar(UdfkitSession* session, const char* source) {
  return guarded([&] { run(*session, loader::AddResources{loader::ResourceKind::Jar, {source}}); });
}

const UdfkitFailure* udfkit_add_file(UdfkitSession* session, const char* source) {
  return guarded([&] {
    run(*session, loader::AddResources{loader::ResourceKind::File, {source}});
  });
}

const UdfkitFailure* udfkit_set(UdfkitSession* session, const char* key, const char* value) {
  return guarded([&] { run(*session, loader::Set{key, value}); });
}

const UdfkitFailure* udfkit_create_function(UdfkitSession* session, const char* name,
                                            const char* class_name, const char* const* jars,
                                            const char* const* files, int32_t flags) {
  return guarded([&] {
    run(*session, loader::CreateFunction{name, class_name, is_temporary(flags), items_of(jars),
                                         items_of(files), on_conflict_in(flags),
                                         (flags & UDFKIT_FENCED) != 0});
  });
}

const UdfkitFailure* udfkit_drop_function(UdfkitSession* session, const char* name, int32_t flags) {
  return guarded([&] {
    run(*session, loader::DropFunction{name, is_temporary(flags), (flags & UDFKIT_IF_EXISTS) != 0});
  });
}

const UdfkitFailure* udfkit_create_plugin(UdfkitSession* session, const char* name,
                                          const char* const* jars, const char* const* files,
                                          int32_t flags, char** report) {
  return guarded([&] {
    run(*session,
        loader::CreatePlugin{name, items_of(jars), items_of(files), is_temporary(flags),
                             on_conflict_in(flags), (flags & UDFKIT_FENCED) != 0},
        report);
  });
}

const UdfkitFailure* udfkit_reload_plugin(UdfkitSession* session, const char* name, int32_t flags,
                                          char** report) {
  return guarded([&] {
    run(*session, loader::ReloadPlugin{plugin_name(*session, name, flags), is_temporary(flags)},
        report);
  });
}

const UdfkitFailure* udfkit_rollback_plugin(UdfkitSession* session, const char* name, int32_t flags,
                                            char** report) {
  return guarded([&] {
    run(*session, loader::RollbackPlugin{plugin_name(*session, name, flags), is_temporary(flags)},
        report);
  });
}

const UdfkitFailure* udfkit_drop_plugin(UdfkitSession* session, const char* name, int32_t flags) {
  return guarded([&] {
    run(*session, loader::DropPlugin{plugin_name(*session, name, flags), is_temporary(flags),
                                     (flags & UDFKIT_IF_EXISTS) != 0});
  });
}

const UdfkitFailure* udfkit_list_functions(UdfkitSession* session, char** names) {
  return guarded([&] {
    std::string lines;
    for (const auto& [name, kind] : loader::callable_names(*session->session))
      lines += (lines.empty() ? "" : "\n") + name;
    *names = new_text(lines);
  });
}

const UdfkitFailure* udfkit_list_names(UdfkitSession* session, const UdfkitNames** names) {
  return guarded([&] { *names = new Names(*session->session); });
}

void udfkit_free_names(const UdfkitNames* names) { delete static_cast<const Names*>(names); }

const UdfkitFailure* udfkit_catalog_revision(UdfkitSession* session, uint64_t* revision) {
  return guarded([&] { *revision = session->session->revision(); });
}

const UdfkitFailure* udfkit_hold_catalog(UdfkitSession* session, UdfkitHold** hold) {
  return guarded([&] { *hold = new UdfkitHold{session->session->hold_catalog()}; });
}

void udfkit_free_hold(UdfkitHold* hold) { delete hold; }

const UdfkitFailure* udfkit_snapshot_session(UdfkitSession* session, UdfkitSession** snapshot) {
  return guarded([&] {
    *snapshot = new UdfkitSession{session->session->snapshot(), session->validates_inputs};
  });
}
