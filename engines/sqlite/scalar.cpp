#include <algorithm>
#include <bit>

#include "callbacks.hpp"
#include "connection.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::sqlite {
namespace {

// One argument's row, for as long as its values are plain and keep the type that was bound.
class Slot {
 public:
  Slot(const Target& target, Row row, std::size_t argument, const loader::Type& type)
      : id_(type.id()), may_be_json_(target.info().signatures.empty()) {
    const auto keeps_type = [&](Cell sample) {
      row[argument] = sample;
      try {
        return target.type_for(row, argument) == type;
      } catch (const loader::Error&) {
        return false;
      }
    };
    using enum loader::TypeId;
    takes_small_ =
        (id_ == Int || id_ == Bigint || id_ == Double) && keeps_type({Cell::Kind::Integer, 0});
    takes_large_ = (id_ == Bigint || id_ == Double) && keeps_type({Cell::Kind::Integer, INT64_MAX});
    takes_real_ = id_ == Double && keeps_type({Cell::Kind::Real, 0});
    takes_text_ = id_ == String && keeps_type({Cell::Kind::Text});
    array_.length = 1;
    array_.n_buffers = id_ == String ? 3 : 2;
    array_.buffers = buffers_;
  }
  Slot(const Slot&) = delete;

  const ArrowArray& array() const { return array_; }

  bool take(sqlite3_value* value) {
    switch (sqlite3_value_type(value)) {
      case SQLITE_INTEGER: {
        const std::int64_t number = sqlite3_value_int64(value);
        bits_ = id_ == loader::TypeId::Double
                    ? std::bit_cast<std::int64_t>(static_cast<double>(number))
                    : number;
        return std::in_range<std::int32_t>(number) ? takes_small_ : takes_large_;
      }
      case SQLITE_FLOAT:
        bits_ = std::bit_cast<std::int64_t>(sqlite3_value_double(value));
        return takes_real_;
      case SQLITE_TEXT: {
        const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
        const auto length = static_cast<std::size_t>(sqlite3_value_bytes(value));
        buffers_[2] = text;
        bits_ = static_cast<std::int64_t>(length) << 32;
        return takes_text_ && text != nullptr &&
               (!may_be_json_ || sqlite3_value_subtype(value) != json_subtype) &&
               loader::is_valid_utf8({text, length});
      }
      default: return false;
    }
  }

 private:
  static_assert(std::endian::native == std::endian::little);

  loader::TypeId id_;
  bool may_be_json_;
  bool takes_small_;
  bool takes_large_;
  bool takes_real_;
  bool takes_text_;
  std::int64_t bits_ = 0;  // The number, or a string's two offsets.
  const void* buffers_[3] = {nullptr, &bits_, nullptr};
  ArrowArray array_{};
};

class ScalarSite final : public Site {
 public:
  using Site::Site;

  void call(sqlite3_context* context, int count, sqlite3_value** values) {
    if (plain_caller_ == nullptr) return call_with_any_row(context, count, values);
    sqlite3_value** value = values;
    for (const auto& slot : slots_) {
      if (!slot->take(*value++)) return call_with_any_row(context, count, values);
    }
    give_value(context,
               plain_caller_->scalar->evaluate({inputs_, 1, std::exchange(was_plain_, true)}, 0),
               0);
  }

 private:
  [[gnu::noinline]] void call_with_any_row(sqlite3_context* context, int count,
                                           sqlite3_value** values) {
    was_plain_ = false;
    read_row(count, values, row_);
    if (target_->skips(row_)) return sqlite3_result_null(context);
    const std::shared_ptr<Caller> caller = caller_for(target_->types_for(row_), row_);
    caller->add(row_);
    give_value(context, caller->scalar->evaluate(caller->take_batch(), 0), 0);
    // Now and then, so that a column whose type keeps changing does not pay for it each time.
    if (caller != plain_caller_ && std::has_single_bit(++other_rows_)) expect_more_like(caller);
  }

  void expect_more_like(const std::shared_ptr<Caller>& caller) {
    const Call& call = caller->call();
    if (!std::ranges::all_of(call.constants, &std::string::empty)) return;
    plain_caller_.reset();
    slots_.clear();
    inputs_.clear();
    for (const loader::Type& type : call.types) {
      slots_.push_back(std::make_unique<Slot>(*target_, row_, slots_.size(), type));
      inputs_.push_back({&slots_.back()->array()});
    }
    plain_caller_ = caller;
  }

  std::shared_ptr<Caller> plain_caller_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<loader::Input> inputs_;
  bool was_plain_ = false;
  std::uint64_t other_rows_ = 0;
  Row row_;
};

}  // namespace

void call_scalar(sqlite3_context* context, int count, sqlite3_value** values) try {
  Run::site_of<ScalarSite>(context).call(context, count, values);
} catch (...) {
  give_failure(context);
}

}  // namespace udfkit::sqlite
