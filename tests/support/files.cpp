#include "support/files.hpp"

#include <fstream>
#include <sstream>

#include "support/process.hpp"

namespace udfkit::suite {

std::string plugin(const std::string& name) {
  const fs::path sample = binary_dir / "plugins" / (name + ".so");
  return exists(sample) ? sample : binary_dir / "tests/plugins" / (name + ".so");
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = parent / "udfkit-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, std::string_view bytes) const {
  create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::string TemporaryFolder::compile(const std::string& name, const fs::path& source,
                                     const std::vector<std::string>& flags) const {
  const bool is_c = source.extension() == ".c";
  std::vector<std::string> command{is_c ? UDFKIT_C_COMPILER : UDFKIT_CXX_COMPILER,
                                   is_c ? "-std=c99" : "-std=c++20",
                                   "-shared",
                                   "-fPIC",
                                   "-I",
                                   source_dir / "abi/include",
                                   "-I",
                                   source_dir / "sdk/include",
                                   source,
                                   "-o",
                                   path_ / name};
  command.insert(command.end(), flags.begin(), flags.end());
  if (const Finished compiler = run(command); compiler.status != 0)
    throw std::runtime_error(compiler.errors);
  return path_ / name;
}

}  // namespace udfkit::suite
