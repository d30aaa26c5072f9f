#include "fence/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <spdlog/logger.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstring>

#include "support/fail.hpp"
#include "support/files.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

constexpr std::chrono::milliseconds tick(20);

// So that putting one in its place in the worker cannot overwrite another.
Descriptor moved_up(const Descriptor& descriptor) {
  Descriptor moved([&] { return fcntl(descriptor.get(), F_DUPFD_CLOEXEC, worker_memory + 1); });
  if (!moved.is_open()) fail_on_file("start", "a worker");
  return moved;
}

// The caller's core is idle during a call, and has the batch in its cache. Waking another core
// costs more than most batches do.
void wake_on_this_core(pid_t worker) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &cores);
  sched_setaffinity(worker, sizeof cores, &cores);
}

// In English, as the rest of the message is, whatever the host's locale.
std::string describe_signal(int number) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t earlier = uselocale(plain);
  std::string description = strsignal(number);
  uselocale(earlier);
  freelocale(plain);
  return description;
}

// A thread that slept would be woken on another core.
bool receive_while_yielding(int socket, std::uint64_t& length) {
  using Clock = std::chrono::steady_clock;
  for (const auto end = Clock::now() + std::chrono::milliseconds(1); Clock::now() < end;
       sched_yield()) {
    const ssize_t count = recv(socket, &length, sizeof length, MSG_DONTWAIT);
    if (count >= 0) return count == sizeof length;
  }
  return false;
}

}  // namespace

Worker::Process Worker::spawn(const std::filesystem::path& program) {
  // glibc 2.17 would report this only as the exit status 127.
  if (faccessat(AT_FDCWD, program.c_str(), X_OK, AT_EACCESS) != 0)
    fail_on_file("start the worker", program);
  const ForkDelay delay;
  int sockets[2] = {-1, -1};
  int pipe_ends[2] = {-1, -1};
  const bool is_made = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0 &&
                       pipe2(pipe_ends, O_CLOEXEC) == 0;
  const auto own = [](int descriptor) { return Descriptor([=] { return descriptor; }); };
  Process process{0, own(sockets[0]), own(pipe_ends[0]), nullptr};
  const Descriptor their_ends[] = {own(sockets[1]), own(pipe_ends[1])};
  if (!is_made || fcntl(pipe_ends[0], F_SETFL, O_NONBLOCK) != 0) fail_on_file("start", "a worker");
  const Descriptor socket = moved_up(their_ends[0]);
  const Descriptor output = moved_up(their_ends[1]);
  const Descriptor memory = moved_up(SharedMemory::create());
  process.memory = std::make_unique<SharedMemory>(memory.get(), SharedMemory::Side::Host);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket.get(), worker_socket);
  posix_spawn_file_actions_adddup2(&actions, memory.get(), worker_memory);
  // Signals wait for the worker's part_from_host. Without USEVFORK glibc 2.17 forks, and would wait
  // for this function's own ForkDelay.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_USEVFORK | POSIX_SPAWN_SETSIGMASK);
  std::string path = program;
  char* const arguments[] = {path.data(), nullptr};
  const int failure =
      posix_spawn(&process.id, path.c_str(), &actions, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if ((errno = failure) != 0) fail_on_file("start the worker", program);
  return process;
}

Worker::Worker(const std::filesystem::path& program, std::shared_ptr<spdlog::logger> logger,
               std::size_t memory_limit)
    : logger_(std::move(logger)), memory_limit_(memory_limit), process_(spawn(program)) {}

Worker::~Worker() {
  if (process_ && !is_inherited()) stop();
}

void Worker::call(const RequestOptions& options, Request request, const Write& write,
                  const Read& read) {
  if (is_inherited()) {
    throw WorkerLost(options.name +
                         ": its state lies in the worker of the process that this one was forked "
                         "from; start the call anew after the fork",
                     status_lost);
  }
  const std::lock_guard lock(mutex_);
  if (!process_)
    throw WorkerLost(fmt::format("{}: its worker process is lost, with all that it held, since {}",
                                 options.name, fate_),
                     status_lost);
  if (is_cancelled(options)) throw Error(options.name + ": cancelled", UDFKIT_CANCELLED);
  WireWriter writer(process_->memory->requests);
  try {
    writer.put(request);
    write(writer);
  } catch (const Error& error) {
    throw Error(options.name + ": " + error.what(), error.status());
  }
  last_line_.clear();
  wake_on_this_core(process_->id);
  send_length(process_->socket.get(), writer.size());
  const std::uint64_t length = await_reply(options);

  UdfkitStatus status = UDFKIT_OK;
  std::int64_t row = -1;
  std::string message;
  try {
    MessageArea& replies = process_->memory->replies;
    if (length > replies.limit()) fail("it is malformed");
    WireReader reader({replies.reserve(length), length});
    status = reader.get<UdfkitStatus>();
    if (status == UDFKIT_OK && read) read(reader);
    if (status != UDFKIT_OK) {
      row = reader.get<std::int64_t>();
      message = reader.get_text();
    }
    if (reader.position() != length || status == UDFKIT_MORE || status < UDFKIT_OK ||
        (status > UDFKIT_CANCELLED && status != status_malformed))
      fail("it is malformed");
  } catch (const Error& error) {
    if (error.status() == status_malformed) lose(options, error.what(), status_malformed);
    lose(options, fmt::format("its worker's reply cannot be used ({})", error.what()));
  }
  if (status == UDFKIT_OUT_OF_MEMORY) lose(options, "ran out of memory" + memory_advice(), status);
  if (status != UDFKIT_OK)
    throw Error(message, status, row >= 0 ? std::optional(row) : std::nullopt);
}

std::uint64_t Worker::await_reply(const RequestOptions& options) {
  auto start = std::chrono::steady_clock::now();
  std::uint64_t length = 0;
  for (bool has_reply = receive_while_yielding(process_->socket.get(), length);;) {
    log_output(options);
    if (has_reply && length != progress_mark) return length;
    if (has_reply) start = std::chrono::steady_clock::now();
    if (is_cancelled(options)) lose(options, "cancelled", UDFKIT_CANCELLED);
    if (std::chrono::steady_clock::now() - start > options.time_limit) {
      stop();
      fate_ = fmt::format(
          "{}: one call took more than {} s; SET udfkit.fence.timeout=SECONDS allows longer",
          options.name, options.time_limit.count());
      throw WorkerTimedOut(fate_, status_lost);
    }
    pollfd ends[] = {{process_->socket.get(), POLLIN, 0}, {process_->output.get(), POLLIN, 0}};
    poll(ends, 2, tick.count());
    const ssize_t count = recv(ends[0].fd, &length, sizeof length, MSG_DONTWAIT);
    has_reply = count == sizeof length;
    if (has_reply || (count != 0 && (ends[0].revents & POLLHUP) == 0 && !has_ended())) continue;
    log_output(options);
    const std::string said =
        unfinished_line_.empty() ? last_line_ : as_valid_text(unfinished_line_);
    lose(options, stop() + (said.empty() ? "" : "; it last printed: " + said.substr(0, 1000)));
  }
}

// The question may cost more than a quick call, so it is asked once a tick.
bool Worker::is_cancelled(const RequestOptions& options) {
  const auto now = std::chrono::steady_clock::now();
  if (!options.is_cancelled || now - last_asked_ < tick) return false;
  last_asked_ = now;
  return options.is_cancelled();
}

bool Worker::has_ended() const {
  siginfo_t ending{};
  return waitid(P_PID, static_cast<id_t>(process_->id), &ending, WEXITED | WNOHANG | WNOWAIT) !=
             0 ||
         ending.si_pid != 0;
}

// It takes no more than a pipe holds, so that endless output cannot keep the time limit from
// acting.
void Worker::log_output(const RequestOptions& options) {
  char bytes[1 << 16];
  const ssize_t count = read(process_->output.get(), bytes, sizeof bytes);
  if (count <= 0) return;
  unfinished_line_.append(bytes, static_cast<std::size_t>(count));
  if (unfinished_line_.size() > sizeof bytes) unfinished_line_ += '\n';
  std::string_view rest = unfinished_line_;
  for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;
       rest.remove_prefix(end + 1)) {
    // Python would run a pending signal's handler in the log's callback, and lose what it raises.
    if (options.is_cancelled && options.is_cancelled())
      lose(options, "cancelled", UDFKIT_CANCELLED);
    const std::string_view line = rest.substr(0, end);
    const std::size_t mark = std::min(line.find(log_mark), line.size());
    if (mark > 0)
      logger_->info("{} printed: {}", options.name,
                    last_line_ = as_valid_text(line.substr(0, mark)));
    if (mark + 1 < line.size()) {
      const auto level =
          std::clamp<int>(line[mark + 1] - '0', spdlog::level::debug, spdlog::level::err);
      logger_->log(static_cast<spdlog::level::level_enum>(level), "{}", line.substr(mark + 2));
    }
  }
  unfinished_line_.erase(0, unfinished_line_.size() - rest.size());
}

std::string Worker::stop() {
  is_lost_ = true;
  kill(process_->id, SIGKILL);  // A new worker may not have its own group yet.
  kill(-process_->id, SIGKILL);
  int status = 0;
  rusage usage{};
  const bool is_known = TEMP_FAILURE_RETRY(wait4(process_->id, &status, 0, &usage)) > 0;
  process_.reset();
  if (!is_known) return "its worker process ended";
  if (WIFEXITED(status)) return fmt::format("it called exit({})", WEXITSTATUS(status));
  const bool was_full = static_cast<std::size_t>(usage.ru_maxrss) * 1024 > memory_limit_ / 10 * 9;
  return fmt::format("it crashed: {} (signal {}){}", describe_signal(WTERMSIG(status)),
                     WTERMSIG(status), was_full ? ", perhaps out of memory" + memory_advice() : "");
}

void Worker::lose(const RequestOptions& options, const std::string& cause, UdfkitStatus status) {
  if (process_) stop();
  fate_ = options.name + ": " + cause;
  throw WorkerLost(fate_, status);
}

std::string Worker::memory_advice() const {
  return fmt::format("; its worker may use {} MiB, and SET udfkit.fence.memory=MIB allows more",
                     memory_limit_ >> 20);
}

bool Worker::is_alive() {
  if (is_inherited()) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return !is_lost_ && (!lock || !has_ended());
}

void Worker::rest() {
  const std::lock_guard lock(mutex_);
  if (!process_) return;
  process_->memory->requests.shrink();
  process_->memory->replies.shrink();
}

}  // namespace udfkit::loader
