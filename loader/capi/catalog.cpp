// Sessions, their statements and their names.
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

}  // namespace

const UdfkitFailure* udfkit_start_session(UdfkitHome* home, UdfkitSession** session) {
  return guarded([&] {
    *session = new UdfkitSession{home->host.start_session(), home->validates_inputs};
  });
}

void udfkit_end_session(UdfkitSession* session) { delete session; }

const UdfkitFailure* udfkit_execute(UdfkitSession* session, const char* statements, char** answer) {
  return guarded([&] {
    const std::string lines = loader::execute_script(*session->session, statements);
    if (answer != nullptr) *answer = new_text(lines);
  });
}

const UdfkitFailure* udfkit_add_jar(UdfkitSession* session, const char* source) {
  return guarded([&] {
    session->session->execute(loader::AddResources{loader::ResourceKind::Jar, {source}});
  });
}

const UdfkitFailure* udfkit_add_file(UdfkitSession* session, const char* source) {
  return guarded([&] {
    session->session->execute(loader::AddResources{loader::ResourceKind::File, {source}});
  });
}

const UdfkitFailure* udfkit_set(UdfkitSession* session, const char* key, const char* value) {
  return guarded([&] { session->session->execute(loader::Set{key, value}); });
}

const UdfkitFailure* udfkit_create_function(UdfkitSession* session, const char* name,
                                            const char* class_name, const char* const* jars,
                                            const char* const* files, int32_t flags) {
  const loader::OnConflict on_conflict =
      (flags & UDFKIT_OR_REPLACE) != 0      ? loader::OnConflict::Replace
      : (flags & UDFKIT_IF_NOT_EXISTS) != 0 ? loader::OnConflict::Keep
                                            : loader::OnConflict::Fail;
  return guarded([&] {
    session->session->execute(
        loader::CreateFunction{name, class_name, (flags & UDFKIT_TEMPORARY) != 0, items_of(jars),
                               items_of(files), on_conflict, (flags & UDFKIT_FENCED) != 0});
  });
}

const UdfkitFailure* udfkit_drop_function(UdfkitSession* session, const char* name, int32_t flags) {
  return guarded([&] {
    session->session->execute(loader::DropFunction{name, (flags & UDFKIT_TEMPORARY) != 0,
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
