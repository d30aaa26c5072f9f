#include "support/session.hpp"

namespace udfkit::suite {
namespace {

// A state that moves to new memory each time that it is used.
class MovingState {
 public:
  explicit MovingState(const loader::BoundFunction& function)
      : instance_(function.make_aggregate()), size_(function.state_layout().size) {
    instance_->create_states(moved());
  }
  MovingState(const MovingState&) = delete;
  ~MovingState() { instance_->destroy_states(moved()); }

  void iterate(const Call& rows) { instance_->iterate(rows.batch(), moved()); }
  void combine(MovingState& other) { instance_->combine(other.moved(), moved()); }
  std::string answer() { return to_json(instance_->terminate(moved())).dump(); }

  void merge(MovingState& other) {
    const loader::ColumnView partial = other.instance_->terminate_partial(other.moved());
    instance_->merge({&partial.array()}, 1, moved());
  }

 private:
  loader::States moved() {
    std::vector<std::max_align_t> next(size_ / sizeof(std::max_align_t) + 1);
    if (address_ != nullptr) std::memcpy(next.data(), address_, size_);
    if (address_ != nullptr) std::memset(address_, 0xDD, size_);
    memory_.swap(next);
    address_ = memory_.data();
    return {&address_, 1};
  }

  std::unique_ptr<loader::AggregateInstance> instance_;
  std::size_t size_;
  std::vector<std::max_align_t> memory_;
  void* address_ = nullptr;
};

}  // namespace

TEST_CASE_FIXTURE(WithPlugins, "no rows and all NULLs agree") {
  for (const auto& [name, empty] :
       {std::pair{"mean", "[null]"}, {"sorted", "[[]]"}, {"words", R"([""])"}}) {
    const Call nulls({{"int", "[null,null]"}});
    const auto bound = nulls.bind(function(name));
    MovingState untouched(*bound);
    MovingState of_nulls(*bound);
    of_nulls.iterate(nulls);
    of_nulls.merge(untouched);
    CHECK(untouched.answer() == empty);
    CHECK(of_nulls.answer() == empty);
  }
}

TEST_CASE_FIXTURE(
    WithPlugins,
    "any split of the input agrees, with updates and merges alternating on moved states") {
  std::mt19937 random(3);
  for (const auto& [name, type] : {std::pair{"mean", "double"},
                                   {"sorted", "int"},
                                   {"words", "string"},
                                   {"decimal_sum", "decimal(9,2)"},
                                   {"census", "bigint"}}) {
    for (int round = 0; round < 20; ++round) {
      const Json values = random_values(loader::Type::parse(type), 40, random);
      const Call all({{type, values.dump()}});
      const auto bound = all.bind(function(name), round % 2 == 0);
      MovingState whole(*bound);
      whole.iterate(all);

      MovingState pieced(*bound);
      for (auto next = values.begin(); next != values.end();) {
        const auto end = next + std::min<std::ptrdiff_t>(values.end() - next,
                                                         static_cast<std::ptrdiff_t>(random() % 6));
        const auto way = random() % 3;
        MovingState piece(*bound);
        if (next != end)
          (way == 0 ? pieced : piece)
              .iterate(Call({{type, Json(Json::array_t(next, end)).dump()}}));
        const std::string before = piece.answer();
        if (way == 1) {
          pieced.merge(piece);
        } else {
          pieced.combine(piece);
        }
        CHECK(piece.answer() == before);
        next = end;
      }
      CHECK_MESSAGE(pieced.answer() == whole.answer(), bound->call_text());
    }
  }
  CHECK(call("live_states") == "[0]");
}

}  // namespace udfkit::suite
