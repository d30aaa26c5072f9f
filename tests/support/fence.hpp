// A session of the loader alone in which every function is fenced.
#pragma once

#include "support/session.hpp"
#include "udfkit/loader/groups.hpp"

namespace udfkit::suite {

struct WithFencedSession {
  // A column of bigint with one value many times.
  static Column repeated(int value, std::size_t count) {
    return {"bigint", Json(std::vector<int>(count, value)).dump()};
  }

  Lines run(const std::string& text) const { return execute(*session, text); }
  std::shared_ptr<const loader::BoundFunction> bind(const std::string& name,
                                                    const Call& call) const {
    return call.bind(session->find_function(name).value());
  }

  static std::size_t count_rows(loader::TableInstance& instance, const Call& call) {
    std::size_t count = 0;
    for (bool has_more = true; has_more;) {
      const loader::TableRows& rows = instance.process(call.batch(), 1000);
      count += rows.input_rows.size();
      has_more = rows.has_more;
    }
    return count;
  }

  TemporaryFolder folder;
  std::function<bool()> is_interrupted = [] { return false; };
  loader::Host host{{.home = folder / "home",
                     .auxpath = {plugin("kinds"), plugin("probes"), plugin("crashing")},
                     .worker = binary_dir / "bin/udfkit-worker",
                     .fences_everything = true,
                     .is_interrupted = [this] { return is_interrupted(); }}};
  std::shared_ptr<loader::Session> session = host.start_session();
};

}  // namespace udfkit::suite
