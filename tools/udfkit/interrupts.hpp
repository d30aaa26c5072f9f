// Ctrl-C.
#pragma once

namespace udfkit::tool {

// While one lives, Ctrl-C asks the work to stop, and the third one ends the program.
class Interruptible {
 public:
  Interruptible();
  Interruptible(const Interruptible&) = delete;
  ~Interruptible();

 private:
  void (*earlier_handler_)(int);
};

// Since the living Interruptible began. Safe on any thread.
bool is_interrupted();

}  // namespace udfkit::tool
