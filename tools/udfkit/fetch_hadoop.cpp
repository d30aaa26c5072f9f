#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cctype>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "scratch_folder.hpp"
#include "transfer.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::tool {
namespace {

namespace fs = std::filesystem;

std::string text_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

// The client reads the place to write to as a URI.
std::string percent_encoded(std::string_view path) {
  std::string encoded;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = byte >= 0x80 || std::isalnum(byte) != 0 ||
                          std::string_view("/._-").find(c) != std::string_view::npos;
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

// The client's process, and the private folder that it writes to.
class Client {
 public:
  Client() = default;
  Client(const Client&) = delete;

  ~Client() {
    if (process_ > 0) {
      kill(-process_, SIGKILL);
      waitpid(process_, nullptr, 0);
    }
  }

  fs::path file() const { return folder_ / "file"; }
  fs::path log() const { return folder_ / "log"; }

  // `hadoop` is a script that starts Java, so it gets a process group by which both can be ended.
  void start(const std::string& pattern) {
    const char* home = std::getenv("HADOOP_HOME");
    std::vector<std::string> words{
        home != nullptr && *home != '\0' ? home + std::string("/bin/hadoop") : "hadoop", "fs",
        "-get", pattern, percent_encoded(file().string())};
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log().c_str(), O_WRONLY | O_CREAT,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int failure =
        posix_spawnp(&process_, arguments[0], &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
      throw loader::Error(
          fmt::format("cannot run {}: {}; put Hadoop's client on the PATH, or set HADOOP_HOME",
                      words[0], std::generic_category().message(failure)));
    }
  }

  // Whether it succeeded, once it has ended.
  std::optional<bool> outcome() {
    int status = 0;
    if (waitpid(process_, &status, WNOHANG) == 0) return std::nullopt;
    process_ = 0;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
  }

  // It writes under another name until it is done.
  std::uintmax_t bytes_written() const {
    std::uintmax_t bytes = 0;
    std::error_code gone;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, gone)) {
      if (const std::uintmax_t size = entry.file_size(gone); !gone) bytes = std::max(bytes, size);
    }
    return bytes;
  }

 private:
  const ScratchFolder scratch_;
  const fs::path& folder_ = scratch_.path();
  pid_t process_ = 0;
};

// The client expands patterns in a path, and a source is one file.
std::string as_pattern(std::string_view uri) {
  const std::size_t path = std::min(uri.find('/', uri.find("://") + 3), uri.size());
  std::string pattern(uri.substr(0, path));
  for (const char c : uri.substr(path)) {
    if (std::string_view("*?[]{}\\").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

// The line that starts with "get: ", or else the last.
std::string complaint_in(const std::string& log) {
  std::string_view text = loader::trim(log);
  const std::size_t own = text.rfind("get: ");
  text.remove_prefix(own != std::string_view::npos ? own + 5 : text.rfind('\n') + 1);
  return loader::mask_credentials(text.substr(0, text.find('\n')));
}

}  // namespace

std::string fetch_with_hadoop(const loader::FetchRequest& request, Terminal& terminal) {
  if (loader::mask_credentials(request.uri) != request.uri) {
    throw loader::Error(
        "anybody on this machine could read a password or a token in the client's command line; "
        "put it in Hadoop's configuration");
  }
  Transfer transfer(request, terminal);
  Client client;
  client.start(as_pattern(request.uri));
  for (std::optional<bool> succeeded; !succeeded;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    succeeded = client.outcome();
    if (fs::is_directory(client.file())) throw loader::Error("it is a folder, not a file");
    if (const auto reason_to_stop = transfer.check(client.bytes_written(), 0))
      throw loader::Error(*reason_to_stop);
    if (succeeded && (!*succeeded || !fs::exists(client.file())))
      throw loader::Error("hadoop fs -get failed: " + complaint_in(text_of(client.log())));
  }
  return text_of(client.file());
}

}  // namespace udfkit::tool
