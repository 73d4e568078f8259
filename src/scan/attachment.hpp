#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <type_traits>

namespace statsreduce {

/// Room in a path or a transition for whoever consumes the tape, so that the hot loop finds its data with no look-up.
/// It starts as zeros. One automaton has one consumer, which always takes it for the same type.
template <std::size_t Bytes>
class Attachment {
 public:
  template <class T>
  T& as() {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer is a good thing to attach
    static_assert(sizeof(T) <= Bytes && alignof(T) <= kAlignment && std::is_trivially_copyable_v<T>);
    return *std::launder(reinterpret_cast<T*>(bytes_.data()));
  }
  template <class T>
  [[nodiscard]] const T& as() const {
    return const_cast<Attachment&>(*this).as<T>();
  }

 private:
  static constexpr std::size_t kAlignment = 8;
  alignas(kAlignment) std::array<std::byte, Bytes> bytes_{};
};

}  // namespace statsreduce
