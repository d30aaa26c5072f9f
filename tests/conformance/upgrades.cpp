#include "conformance/upgrades.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>

#include "udfkit/loader/error.hpp"

namespace udfkit::suite {
namespace {

using Counter = std::atomic<std::size_t>;

class Upgrader {
 public:
  Upgrader(loader::Session& session, const std::vector<std::string>& statements, Counter& done) {
    if (id_ != 0) return;
    try {
      for (;; ++done) execute_script(session, statements[done % statements.size()]);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
    }
    _exit(1);
  }
  Upgrader(const Upgrader&) = delete;
  ~Upgrader() {
    if (has_ended_) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  void require_running() {
    has_ended_ = waitpid(id_, nullptr, WNOHANG) != 0;
    if (has_ended_) throw loader::Error("a statement of the other process has failed");
  }

 private:
  const pid_t id_ = fork();
  bool has_ended_ = false;
};

}  // namespace

void query_during_upgrades(loader::Session& session, const std::vector<std::string>& statements,
                           const std::function<bool()>& query) {
  const std::shared_ptr<void> page(
      mmap(nullptr, sizeof(Counter), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
      [](void* address) { munmap(address, sizeof(Counter)); });
  Counter& done = *new (page.get()) Counter(0);
  std::mt19937 random(17);
  bool is_satisfied = false;
  for (int kills = 0; kills < 10 || done < 200 || !is_satisfied; ++kills) {
    if (kills == 200) throw loader::Error("the queries never saw every version");
    Upgrader upgrader(session, statements, done);
    const std::size_t end = done + 1 + random() % 30;
    do {
      is_satisfied = query();
      upgrader.require_running();
    } while (done < end);
  }
}

}  // namespace udfkit::suite
