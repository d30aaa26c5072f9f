// A table function.
#include <udfkit/udfkit.hpp>

namespace tutorial {

struct CsmExplode {
  static void process(udfkit::Rows<udfkit::Field<"tag", std::string_view>>& rows,
                      std::string_view tags) {
    // As Java's split does: empty pieces at the end are dropped, but the empty string is one piece.
    if (!tags.empty()) {
      while (tags.ends_with('|')) tags.remove_suffix(1);
      if (tags.empty()) return;
    }
    for (std::size_t bar = tags.find('|'); bar != std::string_view::npos; bar = tags.find('|')) {
      rows.forward(tags.substr(0, bar));
      tags.remove_prefix(bar + 1);
    }
    rows.forward(tags);
  }
};

}  // namespace tutorial

UDFKIT_FUNCTION(tutorial::CsmExplode, .name = "csm_explode",
                .summary = "_FUNC_(s) - one row for each piece of s between | signs",
                .help = "Empty pieces at the end are dropped.",
                .examples = {{"_FUNC_('rock|pop')", "rock\npop"}});
