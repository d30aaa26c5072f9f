// What an engine can learn of a function before it binds it.
#include <boost/algorithm/string/replace.hpp>
#include <deque>

#include "handles.hpp"
#include "udfkit/loader/arrow.hpp"
#include "udfkit/loader/names.hpp"

using namespace udfkit::capi;
namespace loader = udfkit::loader;

namespace {

std::vector<const char*> list_of(const std::map<std::string, std::string>& pairs) {
  std::vector<const char*> list;
  for (const auto& [key, value] : pairs) list.insert(list.end(), {key.c_str(), value.c_str()});
  list.push_back(nullptr);
  return list;
}

struct Signature : UdfkitSignature {
  explicit Signature(loader::Signature given) : UdfkitSignature(), signature(std::move(given)) {
    for (const loader::Type& type : signature.parameters) {
      constant_flags.push_back(std::ranges::count(signature.constants, types.size()) > 0 ? 1 : 0);
      types.push_back(&type.abi());
    }
    size = sizeof(UdfkitSignature);
    parameter_count = std::ssize(types);
    parameters = types.data();
    must_be_constant = constant_flags.data();
    result = &signature.result.abi();
    is_variadic = signature.is_variadic;
  }

  loader::Signature signature;
  std::vector<const UdfkitType*> types;
  std::vector<std::int32_t> constant_flags;
};

struct Signatures : UdfkitSignatures {
  explicit Signatures(const std::vector<loader::Signature>& given) : UdfkitSignatures() {
    for (const loader::Signature& signature : given) list.push_back(&owned.emplace_back(signature));
    size = sizeof(UdfkitSignatures);
    count = std::ssize(list);
    signatures = list.data();
  }

  std::deque<Signature> owned;
  std::vector<const UdfkitSignature*> list;
};

}  // namespace

const UdfkitFailure* udfkit_find(UdfkitSession* session, const char* name,
                                 const UdfkitFound** found) {
  return guarded([&] {
    auto own = std::make_unique<Found>();
    const loader::Function& function = own->function =
        loader::require_function(*session->session, name);
    own->plugin_file = function.plugin_file();
    own->library_files = function.library_files();
    for (const auto& [library, path] : own->library_files)
      own->library_list.insert(own->library_list.end(), {library.c_str(), path->c_str()});
    own->library_list.push_back(nullptr);
    own->validates_inputs = session->validates_inputs;
    own->summary_text = boost::replace_all_copy(function.info->summary, "_FUNC_", function.name);
    own->help_text = boost::replace_all_copy(function.info->help, "_FUNC_", function.name);
    own->column_names = loader::fixed_column_names(*function.info);
    for (const std::string& column : own->column_names) own->column_list.push_back(column.c_str());
    own->column_list.push_back(nullptr);
    own->file_list = list_of(function.file_paths());
    own->setting_list = list_of(function.settings());
    static_cast<UdfkitFound&>(*own) = {.size = sizeof(UdfkitFound),
                                       .name = function.name.c_str(),
                                       .class_name = function.info->class_name.c_str(),
                                       .digest = function.digest().c_str(),
                                       .plugin_path = own->plugin_file->c_str(),
                                       .files = own->file_list.data(),
                                       .settings = own->setting_list.data(),
                                       .kind = static_cast<std::int32_t>(function.info->kind),
                                       .is_deterministic = function.info->is_deterministic,
                                       .is_stateful = function.info->is_stateful,
                                       .forwards_on_close = function.info->forwards_on_close,
                                       .is_fenced = function.is_fenced,
                                       .summary = own->summary_text.c_str(),
                                       .help = own->help_text.c_str(),
                                       .columns = own->column_list.data(),
                                       .handles_null = function.info->handles_null,
                                       .has_any_order = function.info->has_any_order,
                                       .libraries = own->library_list.data(),
                                       .installed_plugin = function.installed_plugin.c_str()};
    *found = own.release();
  });
}

void udfkit_free_found(const UdfkitFound* found) { delete static_cast<const Found*>(found); }

const UdfkitFailure* udfkit_list_signatures(const UdfkitFound* found,
                                            const char* const* trial_types, int32_t most_arguments,
                                            const UdfkitSignatures** signatures) {
  return guarded([&] {
    std::vector<loader::Type> types;
    for (const std::string& spelling : items_of(trial_types))
      types.push_back(loader::Type::parse(spelling));
    *signatures = new Signatures(
        loader::declarations_of(found_of(found).function, types, checked_count(most_arguments)));
  });
}

void udfkit_free_signatures(const UdfkitSignatures* signatures) {
  delete static_cast<const Signatures*>(signatures);
}

const UdfkitFailure* udfkit_takes_instants(const UdfkitFound* found, int64_t argument_count,
                                           const ArrowSchema* const* types, int32_t* takes) {
  return guarded([&] {
    const loader::Function& function = found_of(found).function;
    std::vector<loader::Type> given;
    for (const ArrowSchema* type : std::span(types, checked_count(argument_count))) {
      given.push_back(loader::for_argument(function.name, given.size(),
                                           [&] { return loader::ArrowType(*type).type(); }));
    }
    for (const loader::Type& type : function.types_in_zone(given)) *takes++ = has_instant(type);
  });
}
