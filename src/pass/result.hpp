#pragma once

#include <memory>
#include <string>
#include <utility>

#include "base/invariant.hpp"
#include "base/wire.hpp"

// Threads and ranks join the results of a pass without knowing what they are.

namespace statsreduce {

/// What a pass can return. The order and the grouping of merges must not matter. It needs a `serialize` too.
template <class T>
concept PassResult = requires(T result, T other, std::string why) {
  result.merge(std::move(other));    // another part of the same site
  result.adopt(std::move(other));    // a child site, once that is complete
  result.complete();                 // the site has all its parts and children
  result.leave_out(std::move(why));  // an input could not be read, and the pass went on
};

/// A `PassResult` of any type.
class AnyResult {
 public:
  virtual ~AnyResult() = default;

  virtual void merge(AnyResult&& other) = 0;
  virtual void adopt(AnyResult&& child) = 0;
  virtual void complete() = 0;
  virtual void leave_out(std::string why) = 0;
  [[nodiscard]] virtual std::string pack() const = 0;
  virtual void unpack(std::string message) = 0;
};

/// The result of reading some pieces; null before any.
using Partial = std::unique_ptr<AnyResult>;

template <PassResult T>
class Boxed final : public AnyResult {
 public:
  explicit Boxed(T value) : value_(std::move(value)) {}

  static T& unbox(AnyResult& any) { return const_cast<T&>(unbox(std::as_const(any))); }
  static const T& unbox(const AnyResult& any) {
    const auto* boxed = dynamic_cast<const Boxed*>(&any);
    invariant(boxed != nullptr, "all results of one pass have one type");
    return boxed->value_;
  }

  void merge(AnyResult&& other) override { value_.merge(std::move(unbox(other))); }
  void adopt(AnyResult&& child) override { value_.adopt(std::move(unbox(child))); }
  void complete() override { value_.complete(); }
  void leave_out(std::string why) override { value_.leave_out(std::move(why)); }
  [[nodiscard]] std::string pack() const override { return to_wire(value_); }
  void unpack(std::string message) override { from_wire(std::move(message), value_); }

 private:
  T value_;
};

template <PassResult T>
Partial box(T value) {
  return std::make_unique<Boxed<T>>(std::move(value));
}

/// Either may be null.
inline void accumulate(Partial& into, Partial other) {
  if (!into) {
    into = std::move(other);
  } else if (other) {
    into->merge(std::move(*other));
  }
}

}  // namespace statsreduce
