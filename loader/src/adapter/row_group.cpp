#include <algorithm>

#include "adapter/frame_states.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/row_calls.hpp"

namespace udfkit::loader {
namespace {

// The narrowest type that holds all the values that one argument has in a frame.
class ArgumentType {
 public:
  // While the frame is empty, it is the last that it had.
  const Type& type() const { return common_; }

  // Changes nothing, so that a row that is refused leaves no trace.
  void require_common_type(const Type& type) const {
    if (!counts_.empty() && type != common_ && !common_type(common_, type))
      fail("has values of both {} and {}", common_.spelling(), type.spelling());
  }

  // These two return whether the common type has changed.
  bool add(const Type& type) {
    if (const auto known = std::ranges::find(counts_, type, &Count::type); known != counts_.end()) {
      ++known->values;
      return false;
    }
    counts_.push_back({type, 1});
    return update();
  }

  bool remove(const Type& type) {
    const auto known = std::ranges::find(counts_, type, &Count::type);
    if (--known->values > 0) return false;
    counts_.erase(known);
    return !counts_.empty() && update();
  }

 private:
  struct Count {
    Type type;
    std::int64_t values;
  };

  bool update() {
    Type common = counts_[0].type;
    for (const Count& count : std::span(counts_).subspan(1))
      common = common_type(common, count.type).value();
    return std::exchange(common_, common) != common;
  }

  std::vector<Count> counts_;
  Type common_ = untyped();

  static const Type& untyped() {
    static const Type type;
    return type;
  }
};

}  // namespace

struct RowAggregate::Shared {
  explicit Shared(std::shared_ptr<RowFunction> function)
      : site(std::move(function), FunctionKind::Aggregate) {}

  RowSite site;
  std::vector<Cell> cells;  // Room for one row.
  CellReader reader;
};

RowAggregate::RowAggregate(std::shared_ptr<RowFunction> function)
    : shared_(std::make_shared<Shared>(std::move(function))) {}

class RowGroup::Implementation {
 public:
  explicit Implementation(std::shared_ptr<RowAggregate::Shared> shared)
      : shared_(std::move(shared)), function_(shared_->site.function()) {}

  void add(Row row) {
    if (was_skipped_.empty()) {
      types_.resize(row.size());
      keep_as_example(row);
    }
    if (row.size() != types_.size())
      fail("{}: the engine passed {} arguments, after {} in an earlier row", function_.name(),
           row.size(), types_.size());
    if (function_.skips(row)) return was_skipped_.push_back(true);
    for (std::size_t index = 0; index < row.size(); ++index) {
      const Type& type = function_.type_for(row, index);
      for_argument(function_.name(), index, [&] { types_[index].require_common_type(type); });
    }
    if (rows_.size() == 0) keep_as_example(row);
    rows_.push(row);
    was_skipped_.push_back(false);
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (types_[index].add(function_.type_for(row, index))) states_.reset();
    }
  }

  void remove_oldest() {
    if (removed_count_ == was_skipped_.size() || was_skipped_[removed_count_++]) return;
    const std::span<Cell> row = cells();
    const RowQueue::Position next = rows_.read(rows_.begin(), row);
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (types_[index].remove(function_.type_for(row, index))) states_.reset();
    }
    rows_.remove_before(next);
  }

  Cell answer() try {
    if (!states_) states_.emplace(find_caller(), rows_.begin());
    return shared_->reader.read(states_->answer(rows_, cells()), 0);
  } catch (...) {
    states_.reset();  // They may have taken only some of the rows.
    throw;
  }

 private:
  std::span<Cell> cells() const {
    shared_->cells.resize(types_.size());
    return shared_->cells;
  }

  void keep_as_example(Row row) {
    std::string packed;
    for (const Cell& cell : row) cell.pack(packed);
    example_ = std::move(packed);
    states_.reset();
  }

  std::shared_ptr<RowCaller> find_caller() const {
    if (was_skipped_.empty()) return shared_->site.caller_for_no_rows();
    const std::span<Cell> example = cells();
    std::string_view packed = example_;
    for (Cell& cell : example) cell = Cell::unpack(packed);
    std::vector<Type> types;
    for (const ArgumentType& argument : types_) types.push_back(argument.type());
    return shared_->site.caller_for(types, example);
  }

  const std::shared_ptr<RowAggregate::Shared> shared_;
  RowFunction& function_;
  std::vector<ArgumentType> types_;
  std::string example_;  // A row to take the constants from.
  RowQueue rows_;        // Those that are not skipped.
  std::vector<bool> was_skipped_;
  std::size_t removed_count_ = 0;
  std::optional<FrameStates> states_;
};

RowGroup::RowGroup(const RowAggregate& aggregate)
    : implementation_(std::make_unique<Implementation>(aggregate.shared_)) {}

RowGroup::~RowGroup() = default;

void RowGroup::add(Row row) { implementation_->add(row); }

void RowGroup::remove_oldest() { implementation_->remove_oldest(); }

Cell RowGroup::answer() { return implementation_->answer(); }

}  // namespace udfkit::loader
