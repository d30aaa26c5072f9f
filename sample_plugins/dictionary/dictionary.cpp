// A function that reads a data file once for all statements, and uses a library.
#include <simdjson.h>

#include <fstream>
#include <map>
#include <sstream>
#include <udfkit/udfkit.hpp>

namespace dictionary {
namespace {

using Entries = std::map<std::string, std::string, std::less<>>;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

Entries read_entries(const std::string& name, const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw udfkit::Error("cannot read " + name);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  std::string_view text = bytes.view();
  if (!simdjson::validate_utf8(text) || text.find('\0') != std::string_view::npos)
    throw udfkit::Error(name + " is not UTF-8 text; save it as UTF-8");
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);

  Entries entries;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (line.find_first_not_of(" \t") == std::string_view::npos) continue;
    const auto refuse = [&](const std::string& cause) {
      throw udfkit::Error("line " + std::to_string(number) + " of " + name + " " + cause);
    };
    const std::size_t tab = line.find('\t');
    if (tab == std::string_view::npos) refuse("has no tab between a key and a value");
    // A spreadsheet pads rows with empty cells, and puts quotes around some others.
    const std::string_view key = line.substr(0, tab);
    const std::string_view value = line.substr(tab + 1, line.find('\t', tab + 1) - tab - 1);
    if (line.find_first_not_of('\t', tab + 1 + value.size()) != std::string_view::npos)
      refuse("has more than two columns");
    if (key.starts_with('"') || value.starts_with('"'))
      refuse("has a field that starts with a quote; save the file without quoting");
    if (entries.emplace(key, value).first->second != value)
      refuse("gives an earlier key another value");
  }
  return entries;
}

}  // namespace

struct Lookup {
  void initialize(const udfkit::Call& call) {
    const std::string name = call.constant<std::string>(1);
    entries = &call.shared(name, [&] { return read_entries(name, call.host().file_path(name)); });
  }

  std::optional<std::string_view> evaluate(std::string_view key,
                                           udfkit::Constant<std::string_view>) const {
    const auto found = entries->find(key);
    if (found == entries->end()) return std::nullopt;
    return found->second;
  }

  const Entries* entries = nullptr;
};

}  // namespace dictionary

UDFKIT_PLUGIN("dictionary", "1.0.0");
UDFKIT_FUNCTION(dictionary::Lookup, .name = "dict_lookup",
                .summary = "_FUNC_(key, file) - the value of key in a data file, or NULL",
                .help =
                    "file is the name of a file from ADD FILE or USING FILE. Each line is a key, a "
                    "tab and a value.",
                .examples = {{"_FUNC_('folk', 'genres.tsv')", "Folk music"}});
