#include "fence/server/server.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sstream>

#include "call/shared_data.hpp"
#include "fence/server/guards.hpp"
#include "fence/server/served_bind.hpp"
#include "plugins/plugin.hpp"
#include "udfkit/loader/limits.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

class LogForHost final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    std::istringstream lines(std::string(message.payload.begin(), message.payload.end()));
    for (std::string line; std::getline(lines, line);)
      fmt::print(stderr, "{}{}{}\n", log_mark, static_cast<int>(message.level), line);
  }
  void flush_() override {}
};

class Server {
 public:
  explicit Server(CallObserver* observer) : observer_(observer) {
    logger_->set_level(spdlog::level::debug);
  }

  // Returns the length of the reply.
  std::size_t answer(SharedMemory& shared, std::size_t length) {
    MessageArea& memory = shared.replies;
    try {
      WireWriter reply(memory);
      reply.put<UdfkitStatus>(UDFKIT_OK);
      serve({shared.requests.reserve(length), length}, reply);
      return reply.size();
    } catch (const Error& error) {
      return refuse(memory, error.status(), error.row().value_or(-1), as_valid_text(error.what()));
    } catch (const std::bad_alloc&) {
      return refuse(memory, UDFKIT_OUT_OF_MEMORY, -1, "");
    }
  }

 private:
  static std::size_t refuse(MessageArea& memory, UdfkitStatus status, std::int64_t row,
                            std::string_view cause) {
    WireWriter reply(memory);
    reply.put(status);
    reply.put(row);
    reply.put_bytes(cause);
    return reply.size();
  }

  void serve(std::span<const char> message, WireWriter& reply) {
    WireReader reader(message);
    const auto request = reader.get<Request>();
    if (request == Request::Load) return load(reader);
    const auto number = reader.get<std::uint64_t>();
    if (request == Request::Bind) {
      binds_.try_emplace(number, plugin_, logger_, observer_, reader, reply);
    } else if (request == Request::Unbind) {
      binds_.erase(number);
      reply.put(unused_shared_bytes());
    } else {
      binds_.at(number).serve(request, message, reader, reply);
    }
  }

  void load(WireReader& reader) {
    const std::string name(reader.get_bytes());
    // If one does not open, the plugin's own error says what it lacks.
    for (auto count = reader.get<std::size_t>(); count > 0; --count)
      dlopen(std::string(reader.get_bytes()).c_str(), RTLD_NOW | RTLD_LOCAL);
    Plugins plugins(nullptr);
    std::vector<SharedObjectPointer> objects(reader.get<std::size_t>());  // The plugin is the last.
    for (SharedObjectPointer& object : objects) {
      const std::string path(reader.get_bytes());
      const std::string digest(reader.get_bytes());
      object = plugins.from_bytes(read_file(path, max_file_size), digest, name, path);
    }
    plugin_ = plugins.plugin_of(objects.back(), name, [&](const std::string& needed) {
      return library_named(objects, needed);
    });
    limit_memory(reader.get<std::size_t>());
    report_stack_overflow();
    plugin_->open(name, Plugin::Process::Worker);
  }

  CallObserver* const observer_;
  std::shared_ptr<spdlog::logger> logger_ =
      std::make_shared<spdlog::logger>("udfkit", std::make_shared<LogForHost>());
  std::shared_ptr<const Plugin> plugin_;
  std::map<std::uint64_t, ServedBind> binds_;
};

}  // namespace

int run_worker(CallObserver* observer) try {
  SharedMemory memory(worker_memory, SharedMemory::Side::Worker);
  part_from_host();
  close(worker_memory);
  fcntl(worker_socket, F_SETFD, FD_CLOEXEC);
  follow_host();
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Server server(observer);
  cpu_set_t all_cores;
  sched_getaffinity(getppid(), sizeof all_cores, &all_cores);
  for (std::uint64_t length = 0;
       TEMP_FAILURE_RETRY(recv(worker_socket, &length, sizeof length, 0)) == sizeof length;) {
    sched_setaffinity(0, sizeof all_cores, &all_cores);  // The host chose only where it wakes.
    length = server.answer(memory, length);
    std::fflush(stdout);
    send_length(worker_socket, length);
  }
  _exit(0);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s (udfkit starts this program by itself, for fenced functions)\n",
               error.what());
  return 2;
}

}  // namespace udfkit::loader
