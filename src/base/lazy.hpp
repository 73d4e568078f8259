#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>

namespace statsreduce {

/// A value that may be loaded only when it is first used, from any thread. It stays where it is when this is moved.
template <class T>
class Lazy {
 public:
  explicit Lazy(T value = T()) : state_(std::make_unique<State>(std::move(value))) {}

  /// If `load` throws, the next use tries again.
  static Lazy from(std::function<T()> load) {
    Lazy lazy;
    lazy.state_->load = std::move(load);
    return lazy;
  }

  const T& operator*() const { return loaded(); }
  T& operator*() { return loaded(); }
  const T* operator->() const { return &loaded(); }
  T* operator->() { return &loaded(); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& loaded();
  }

 private:
  struct State {
    explicit State(T first) : value(std::move(first)) {}

    std::mutex mutex;
    std::function<T()> load;
    T value;
  };

  [[nodiscard]] T& loaded() const {
    const std::lock_guard lock(state_->mutex);
    if (state_->load) {
      state_->value = state_->load();
      state_->load = nullptr;
    }
    return state_->value;
  }

  std::unique_ptr<State> state_;
};

}  // namespace statsreduce
