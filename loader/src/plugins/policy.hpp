// Holds sources against a host's LoadPolicy. Safe on any thread.
#pragma once

#include "plugins/source.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::loader {

class NotAllowed : public Error {
 public:
  using Error::Error;
};

class Policy {
 public:
  explicit Policy(LoadPolicy rules);

  // Refuses what no digest could make allowed, so that it is neither read nor fetched.
  void require_before_reading(const Source& source) const;
  void require(const Source& source, const std::string& digest) const;
  void require_changeable_catalog() const;

 private:
  bool is_in_folder(const Source& source) const;

  LoadPolicy rules_;
};

}  // namespace udfkit::loader
