// A driver in another language, which answers on its standard output.
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "conformance/suite.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::suite {
namespace {

class ProgramDriver final : public Driver {
 public:
  explicit ProgramDriver(std::vector<std::string> command) {
    int ends[2] = {};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    socket_ = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
      posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    const int cause = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (cause != 0) throw std::system_error(cause, std::generic_category(), command[0]);
  }

  ~ProgramDriver() override {
    close(socket_);
    waitpid(id_, nullptr, 0);
  }

  void execute(const std::string& statement) override { ask({{"statement", statement}}); }

  std::vector<std::string> run(const Query& query) override {
    std::vector<std::string> answers;
    for (const Query& answer : ask(query)) answers.push_back(answer.dump());
    return answers;
  }

 private:
  Query ask(const Query& request) const {
    const std::string line = request.dump() + '\n';
    send(socket_, line.data(), line.size(), MSG_NOSIGNAL);
    std::string text;
    for (char part[4096]; !text.ends_with('\n');) {
      const ssize_t length = read(socket_, part, sizeof part);
      if (length <= 0) throw std::runtime_error("the driver has ended");
      text.append(part, static_cast<std::size_t>(length));
    }
    const Query reply = Query::parse(text);
    if (reply.contains("error")) throw loader::Error(reply["error"]);
    return reply.at("answers");
  }

  int socket_ = -1;
  pid_t id_ = 0;
};

}  // namespace

std::unique_ptr<Driver> make_program_driver(std::vector<std::string> command) {
  return std::make_unique<ProgramDriver>(std::move(command));
}

}  // namespace udfkit::suite
