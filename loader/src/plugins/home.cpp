#include "plugins/home.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "support/fail.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::loader {

namespace fs = std::filesystem;

fs::path default_home() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (fs::path home = variable("UDFKIT_HOME"); !home.empty()) return home;
  if (const fs::path data = variable("XDG_DATA_HOME"); data.is_absolute()) return data / "udfkit";
  const fs::path user = variable("HOME");
  return (user.empty() ? "/nonexistent" : user) / ".local/share/udfkit";
}

Home::Home(const fs::path& path, std::function<bool()> is_interrupted)
    : is_interrupted_(std::move(is_interrupted)) {
  if (path.empty()) fail("the path of the home folder is empty");
  path_ = (fs::absolute(path) / "").lexically_normal().parent_path();
}

void Home::check() const {
  for (const fs::path& part : {path_, plugins(), metastore()}) {
    std::error_code missing;
    const fs::file_status status = fs::status(part, missing);
    if (missing) continue;
    if (part != metastore() && !fs::is_directory(status))
      fail("{} is not a folder, so it cannot be udfkit's home", part.string());
    if ((status.permissions() & fs::perms::others_write) != fs::perms::none) {
      fail(
          "anybody may write to {}, and so could plant code in it; run `chmod o-w` on it, or "
          "choose another home",
          part.string());
    }
  }
}

bool Home::prepare() const {
  std::error_code read_only;
  fs::create_directories(path_.parent_path(), read_only);
  if (mkdir(path_.c_str(), S_IRWXU) == 0) flush_folder(path_.parent_path());
  check();
  if (mkdir(plugins().c_str(), S_IRWXU) == 0)
    fs::permissions(plugins(), fs::status(path_).permissions(), read_only);
  return access(path_.c_str(), W_OK) == 0 && access(plugins().c_str(), W_OK) == 0;
}

Descriptor Home::lock() const {
  if (!prepare()) fail_on_file("write to the home", path_);
  const fs::path path = path_ / "lock";
  Descriptor file(
      [&] { return open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR); });
  if (!file.is_open()) fail_on_file("lock", path);
  // A signal need not end a wait in flock, so a host that can be interrupted tries again and again.
  using namespace std::chrono_literals;
  const int operation = is_interrupted_ ? LOCK_EX | LOCK_NB : LOCK_EX;
  for (auto pause = 100us; flock(file.get(), operation) != 0; pause = std::min(2 * pause, 5000us)) {
    if (errno != EINTR && errno != EWOULDBLOCK) fail_on_file("lock", path);
    if (is_interrupted_ && is_interrupted_())
      throw Error("cancelled while another writer held " + path.string(), UDFKIT_CANCELLED);
    std::this_thread::sleep_for(pause);
  }
  fchmod(file.get(), static_cast<mode_t>(file_permissions()));  // Only its owner can.
  return file;
}

fs::perms Home::file_permissions() const {
  return fs::status(path_).permissions() & static_cast<fs::perms>(0664);
}

}  // namespace udfkit::loader
