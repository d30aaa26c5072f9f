#pragma once

#include <cstdio>
#include <map>
#include <utility>

#include "udfkit/test/column.hpp"

namespace udfkit::test {

// An argument with a value for each row.
template <class T>
struct Column : std::vector<T> {
  using std::vector<T>::vector;
};
template <class T, class... More>
Column(T, More...) -> Column<T>;

namespace detail {

template <class T>
using Stored = std::conditional_t<std::is_convertible_v<T, const char*>, std::string_view, T>;

template <class T>
struct Unpacked {
  static T read(Input input, std::int64_t row) { return Value(input, row).as<T>(); }
};

template <class... T>
struct Unpacked<std::tuple<T...>> {
  static std::tuple<T...> read(Input input, std::int64_t row) {
    if (input.type->id != UDFKIT_TYPE_STRUCT || input.type->child_count != sizeof...(T))
      throw Error(std::string("the test names other fields than those of ") + input.type->spelling);
    if (input.is_null(row)) refuse_null(input.type);
    return read_fields(input, row, std::index_sequence_for<T...>());
  }

  template <std::size_t... Index>
  static std::tuple<T...> read_fields(Input input, std::int64_t row,
                                      std::index_sequence<Index...>) {
    return {Unpacked<T>::read(input.child(Index), row)...};
  }
};

// These three are for what has a tuple somewhere inside.
template <class T>
requires(!SqlType<T>) struct Unpacked<std::optional<T>> {
  static std::optional<T> read(Input input, std::int64_t row) {
    if (input.is_null(row)) return std::nullopt;
    return Unpacked<T>::read(input, row);
  }
};

template <class T>
requires(!SqlType<T>) struct Unpacked<std::vector<T>> {
  static std::vector<T> read(Input input, std::int64_t row) {
    const std::size_t size = Value(input, row).as<Array<Value>>().size();
    std::vector<T> elements;
    for (std::int64_t part = input.offset(row); elements.size() < size; ++part)
      elements.push_back(Unpacked<T>::read(input.child(0), part));
    return elements;
  }
};

template <class Key, class Mapped>
requires(!SqlType<Mapped>) struct Unpacked<std::map<Key, Mapped>> {
  static std::map<Key, Mapped> read(Input input, std::int64_t row) {
    std::map<Key, Mapped> entries;
    const auto given = Value(input, row).as<Map<Key, Value>>();
    std::int64_t part = input.offset(row);
    for (const auto& entry : given)
      entries.emplace(entry.first, Unpacked<Mapped>::read(input.child(1), part++));
    return entries;
  }
};

// One bind, with one instance.
class Bound {
 public:
  using Texts = std::map<std::string, std::string>;

  Bound(const Texts& settings, const Texts& files, const auto&... arguments)
      : settings_(settings), files_(files) {
    (add(arguments), ...);
  }
  Bound(const Bound&) = delete;

  ~Bound() {
    for (void* const address : states_) {
      function_.destroy_states(binding_.instance, &address, 1);
      ::operator delete (address, std::align_val_t{64});
    }
    if (binding_.instance == nullptr) return;
    function_.release(binding_.instance);
    if (binding_.release_shared != nullptr) binding_.release_shared(binding_.shared);
  }

  template <class Class>
  void initialize(int kind) {
    function_ = Class::table_entry("");
    if (function_.kind != kind) throw Error("the function is of another kind");
    UdfkitCall call{sizeof call,
                    &host_,
                    -1,
                    std::ssize(types_),
                    types_.data(),
                    constants_.data(),
                    0,
                    0,
                    nullptr,
                    [](const UdfkitCall*, std::int64_t argument, const char* spelling) {
                      throw ArgumentError(
                          static_cast<std::size_t>(argument),
                          std::string("would be converted; give it as ") + spelling);
                    },
                    nullptr,
                    nullptr};
    std::string result_type;
    std::int64_t signature = 0;
    Class::forms().for_each([&]<class AnyForm>(std::type_identity<AnyForm>) {
      using V = FirstVariant<AnyForm>;
      if (Class::is_typed() && call.signature < 0 && ListOf<V>::fit(Call(call, binding_))) {
        call.signature = signature;
        result_type = spelling_of<ResultOf<V>>();
      }
      ++signature;
    });
    if (Class::is_typed() && call.signature < 0)
      throw Error("no overload takes exactly these argument types");
    accepts_null_.assign(types_.size(), 1);
    binding_.size = sizeof binding_;
    binding_.accepts_null = accepts_null_.data();
    check(function_.initialize(&function_, &call, &binding_, fresh_error()));
    result_type_ =
        &KeptType::find(binding_.result_type != nullptr ? binding_.result_type : result_type);
  }

  Input evaluate() {
    UdfkitResult result = start(*result_type_, row_count_);
    const UdfkitBatch rows = batch(0, row_count_);
    check(function_.evaluate(binding_.instance, &rows, &result, fresh_error()));
    for (std::int64_t row = 0; row < row_count_; ++row) {
      if (!get_bit(active_.data(), row)) set_bit(result.column->validity, row, false);
    }
    return finish(row_count_);
  }

  // Calls take(columns, row) for each row, those of close too.
  void process(auto take) {
    const UdfkitBatch rows = batch(0, row_count_);
    for (bool is_closing : {false, true}) {
      for (UdfkitStatus status = UDFKIT_MORE;
           status == UDFKIT_MORE && (is_closing || row_count_ > 0);) {
        UdfkitResult result = start(*result_type_, 1024);
        status =
            check(is_closing ? function_.close(binding_.instance, &result, fresh_error())
                             : function_.process(binding_.instance, &rows, &result, fresh_error()));
        const Input columns = finish(forwarded_);
        for (std::int64_t row = 0; row < forwarded_; ++row) take(columns, row);
      }
    }
  }

  // As an engine may: the first half of the rows comes as a partial, and the rest is combined with
  // it.
  Input aggregate() {
    void* const states[] = {new_state(), new_state(), new_state()};
    for (int half = 0; half < 2 && row_count_ > 0; ++half) {
      const UdfkitBatch rows =
          batch(half * (row_count_ / 2), half == 0 ? row_count_ / 2 : row_count_);
      check(function_.iterate(binding_.instance, &rows, states + half, 1, fresh_error()));
    }
    const UdfkitType* const partial_type = &KeptType::find(binding_.partial_type);
    UdfkitResult result = start(*partial_type, 1);
    check(function_.terminate_partial(binding_.instance, states, &result, fresh_error()));
    const ArrowArray* const partial = finish(1).array;
    const UdfkitBatch partials{sizeof partials, 1, 1, &partial_type, &partial, nullptr};
    if (partial->null_count == 0)
      check(function_.merge(binding_.instance, &partials, states + 2, 1, fresh_error()));
    check(function_.combine(binding_.instance, states + 1, states + 2, 1, fresh_error()));
    result = start(*result_type_, 1);
    check(function_.terminate(binding_.instance, states + 2, &result, fresh_error()));
    return finish(1);
  }

 private:
  template <class T>
  void add(const Column<T>& values, bool is_constant = false) {
    const UdfkitType& type = KeptType::find(spelling_of<Stored<T>>());
    OwnedColumn& column = columns_.emplace_back(type, std::ssize(values));
    for (std::size_t row = 0; row < values.size(); ++row)
      Codec<Stored<T>>::write(column.abi(), static_cast<std::int64_t>(row), values[row]);
    types_.push_back(&type);
    arrays_.push_back(&column.as_array(std::ssize(values)));
    constants_.push_back(is_constant ? arrays_.back() : nullptr);
    if (is_constant) return;
    if (std::exchange(has_column_, true) && row_count_ != std::ssize(values))
      throw Error("the columns differ in length");
    row_count_ = std::ssize(values);
  }

  template <class T>
  void add(const T& value) {
    add(Column<Stored<T>>{Stored<T>(value)}, true);
  }

  UdfkitBatch batch(std::int64_t first, std::int64_t end) {
    active_.assign(static_cast<std::size_t>(row_count_) / 64 + 1, 0);
    for (std::int64_t row = first; row < end; ++row) {
      bool is_active = true;
      for (std::size_t index = 0; index < arrays_.size(); ++index) {
        const Input input{arrays_[index], types_[index]};
        is_active =
            is_active && (accepts_null_[index] != 0 || !input.is_null(row & row_mask(input)));
      }
      set_bit(active_.data(), row, is_active);
    }
    return {sizeof(UdfkitBatch), row_count_,     std::ssize(types_),
            types_.data(),       arrays_.data(), active_.data()};
  }

  UdfkitResult start(const UdfkitType& type, std::int64_t rows) {
    forwarded_ = 0;
    return {sizeof(UdfkitResult),
            &columns_.emplace_back(type, rows).abi(),
            rows,
            0,
            [](UdfkitResult* result, const std::int32_t*, std::int64_t count) -> UdfkitStatus {
              *static_cast<std::int64_t*>(result->host_data) += count;
              return UDFKIT_OK;
            },
            &forwarded_};
  }

  Input finish(std::int64_t rows) {
    return {&columns_.back().as_array(rows), columns_.back().abi().type};
  }

  void* new_state() {
    void* const address =
        ::operator new (static_cast<std::size_t>(binding_.state_size), std::align_val_t{64});
    check(function_.create_states(binding_.instance, &address, 1, fresh_error()));
    return states_.emplace_back(address);
  }

  UdfkitError* fresh_error() {
    message_[0] = '\0';
    return &(error_ = {sizeof error_, message_, sizeof message_, -1, -1});
  }

  UdfkitStatus check(UdfkitStatus status) const {
    if (status == UDFKIT_OK || status == UDFKIT_MORE) return status;
    throw Error(
        (error_.argument < 0 ? "" : "argument " + std::to_string(error_.argument + 1) + " ") +
            message_,
        status);
  }

  template <const Texts Bound::*Member>
  static const char* look_up(const UdfkitHost* host, const char* key) {
    const Texts& texts = static_cast<const Bound*>(host->host_data)->*Member;
    const auto found = texts.find(key);
    return found != texts.end() ? found->second.c_str() : nullptr;
  }

  const Texts settings_;
  const Texts files_;
  const UdfkitHost host_{
      sizeof host_,
      [](const UdfkitHost*, std::int32_t, const char* message, std::size_t length) {
        std::fprintf(stderr, "%.*s\n", static_cast<int>(length), message);
      },
      look_up<&Bound::settings_>,
      look_up<&Bound::files_>,
      [](const UdfkitHost*) { return 0; },
      this};
  std::list<OwnedColumn> columns_;
  std::vector<const UdfkitType*> types_;
  std::vector<const ArrowArray*> arrays_;
  std::vector<const ArrowArray*> constants_;
  std::vector<std::uint8_t> accepts_null_;
  std::vector<std::uint64_t> active_;
  std::vector<void*> states_;
  std::int64_t row_count_ = 1;
  std::int64_t forwarded_ = 0;
  bool has_column_ = false;
  UdfkitFunction function_{};
  UdfkitBinding binding_{};
  const UdfkitType* result_type_ = nullptr;
  char message_[2048] = {};
  UdfkitError error_{};
};

}  // namespace detail

}  // namespace udfkit::test
