#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace udfkit::suite {

struct Finished {
  int status = 0;  // 128 and the number, after a signal.
  std::string output;
  std::string errors;
  long peak_kilobytes = 0;
};

struct Launch {
  std::string input = {};
  fs::path folder = {};
  std::vector<std::string> environment = {};  // NAME=VALUE, on top of this process's.
};

class Process {
 public:
  explicit Process(const std::vector<std::string>& command, const Launch& launch = {});
  Process(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  Finished wait();

 private:
  TemporaryFolder streams_;
  pid_t id_ = 0;
};

inline Finished run(const std::vector<std::string>& command, const Launch& launch = {}) {
  return Process(command, launch).wait();
}

// A program on a terminal of its own.
class OnTerminal {
 public:
  OnTerminal(const std::vector<std::string>& command, const Launch& launch);
  OnTerminal(const OnTerminal&) = delete;
  ~OnTerminal();

  void type(const std::string& keys) const;
  // Returns the output up to and with the text. Throws if it does not come.
  std::string await(const std::string& text);
  // libedit shows its prompt before it takes the keys over from the terminal.
  std::string await_prompt(const std::string& prompt);
  int wait();

 private:
  bool read_more();

  int terminal_ = -1;
  pid_t id_ = 0;
  std::string unread_;
};

// Runs `work` in a fork of this process, and returns its text, or that of what it throws.
std::string in_child(const std::function<std::string()>& work);

// Runs `work` in a child process as a user whom permissions bind, and returns its text.
std::string as_ordinary_user(const std::function<std::string()>& work);

}  // namespace udfkit::suite
