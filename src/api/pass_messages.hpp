#pragma once

#include "base/clock.hpp"
#include "cluster/job.hpp"
#include "outline/outline.hpp"
#include "statsreduce/progress.hpp"

namespace statsreduce {

/// What a `Listener` hears of one pass.
class PassMessages {
 public:
  /// `listener` may be null.
  PassMessages(Listener* listener, std::size_t ranks)
      : listener_(listener != nullptr ? *listener : nobody()), ranks_(ranks) {}

  /// It still shows progress, and refuses.
  [[nodiscard]] PassMessages quiet() const {
    PassMessages copy = *this;
    copy.is_quiet_ = true;
    return copy;
  }

  void note(std::string_view text) const {
    if (!is_quiet_) listener_.note(text);
  }
  void warn(std::string_view text) const {
    if (!is_quiet_) listener_.warn(text);
  }

  /// Runs `pass`, which gives the `JobResult` of an outline, and says what it read. Refuses one that found no XML.
  template <class RunJob>
  auto around(const RunJob& pass) const {
    const auto start = Clock::now();
    auto done = [&] {
      const Running running(listener_);
      return pass();
    }();
    if (done.result) report(*done.result, done.costs, seconds_since(start));
    return std::move(done.result);
  }

 private:
  struct Running {
    explicit Running(Listener& told) : listener(told) { listener.on_pass_begin(); }
    ~Running() { listener.on_pass_end(); }
    Listener& listener;
  };

  static Listener& nobody();
  void report(const Outline& outline, const Costs& costs, double seconds) const;

  Listener& listener_;
  std::size_t ranks_;
  bool is_quiet_ = false;
};

}  // namespace statsreduce
