#include "support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <utility>

namespace udfkit::suite {
namespace {

// `env` does what would not be safe between fork and exec in a threaded program.
class Command {
 public:
  Command(const std::vector<std::string>& command, const Launch& launch)
      : words_{"env", "-u", "UDFKIT_HOME", "-u", "UDFKIT_AUXPATH"} {
    if (!launch.folder.empty()) words_.insert(words_.end(), {"-C", launch.folder});
    words_.insert(words_.end(), launch.environment.begin(), launch.environment.end());
    words_.insert(words_.end(), command.begin(), command.end());
    for (std::string& word : words_) pointers_.push_back(word.data());
    pointers_.push_back(nullptr);
  }

  [[noreturn]] void execute() const {
    execv("/usr/bin/env", pointers_.data());
    _exit(127);
  }

 private:
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
};

Finished reap(pid_t& id) {
  int status = 0;
  rusage usage{};
  wait4(std::exchange(id, 0), &status, 0, &usage);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), "", "",
          usage.ru_maxrss};
}

void end(pid_t& id) {
  if (id <= 0) return;
  kill(id, SIGKILL);
  reap(id);
}

}  // namespace

Process::Process(const std::vector<std::string>& command, const Launch& launch) {
  const Command prepared(command, launch);
  const std::string files[] = {streams_.write("0", launch.input), streams_.write("1", ""),
                               streams_.write("2", "")};
  id_ = fork();
  if (id_ != 0) return;
  for (int stream = 0; stream < 3; ++stream)
    dup2(open(files[stream].c_str(), O_RDWR | O_CLOEXEC), stream);
  prepared.execute();
}

Process::~Process() { end(id_); }

Finished Process::wait() {
  Finished finished = reap(id_);
  finished.output = read_file(streams_ / "1");
  finished.errors = read_file(streams_ / "2");
  return finished;
}

OnTerminal::OnTerminal(const std::vector<std::string>& command, const Launch& launch) {
  const Command prepared(command, launch);
  const winsize size{40, 200, 0, 0};
  id_ = forkpty(&terminal_, nullptr, nullptr, &size);
  if (id_ == 0) prepared.execute();
}

OnTerminal::~OnTerminal() {
  end(id_);
  close(terminal_);
}

void OnTerminal::type(const std::string& keys) const {
  if (write(terminal_, keys.data(), keys.size()) != std::ssize(keys))
    throw std::runtime_error("cannot type " + keys);
}

bool OnTerminal::read_more() {
  constexpr int patience_ms = 20'000;
  pollfd readable{terminal_, POLLIN, 0};
  if (poll(&readable, 1, patience_ms) != 1)
    throw std::runtime_error("the program is silent after: " + unread_);
  char bytes[4096];
  const ssize_t count = read(terminal_, bytes, sizeof bytes);
  if (count > 0) unread_.append(bytes, static_cast<std::size_t>(count));
  return count > 0;
}

std::string OnTerminal::await(const std::string& text) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(40);
  for (std::size_t from = 0; unread_.find(text, from) == std::string::npos;) {
    from = unread_.size() - std::min(unread_.size(), text.size());
    if (!read_more() || std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("waited for '" + text + "', but saw only: " + unread_);
  }
  std::string seen = unread_.substr(0, unread_.find(text) + text.size());
  unread_.erase(0, seen.size());
  return seen;
}

std::string OnTerminal::await_prompt(const std::string& prompt) {
  std::string seen = await(prompt);
  // It first waits for its output to be read.
  for (termios mode{}; tcgetattr(terminal_, &mode) == 0 && (mode.c_lflag & ICANON) != 0;) {
    if (pollfd readable{terminal_, POLLIN, 0}; poll(&readable, 1, 1) == 1 && !read_more()) break;
  }
  return seen;
}

int OnTerminal::wait() {
  while (read_more()) {
  }
  return reap(id_).status;
}

std::string in_child(const std::function<std::string()>& work) {
  const TemporaryFolder folder;
  std::ofstream answer(folder / "answer");
  pid_t child = fork();
  if (child == 0) {
    try {
      answer << work();
    } catch (const std::exception& error) {
      answer << error.what();
    }
    answer.flush();
    _exit(0);
  }
  reap(child);
  return read_file(folder / "answer");
}

std::string as_ordinary_user(const std::function<std::string()>& work) {
  constexpr uid_t nobody = 65534;
  return in_child([&] {
    if (geteuid() == 0 && (setgid(nobody) != 0 || setuid(nobody) != 0))
      throw std::runtime_error("cannot give up root");
    return work();
  });
}

}  // namespace udfkit::suite
