#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/memory.hpp"
#include "base/varint.hpp"

// Two archives for the `serialize` members that Boost.Serialization uses on the wire. Boost's own binary archives
// change with its version and the platform, and trust their input; a stored file can afford neither.
// Integers and sizes are LEB128, doubles are little-endian IEEE 754, and a container is its size and its items.

namespace statsreduce {

template <class T>
concept IsPair = requires(T pair) {
  pair.first;
  pair.second;
};

class PortableWriter {
 public:
  using is_loading = std::false_type;

  /// `emit` gets the bytes in order, in large parts.
  explicit PortableWriter(std::function<void(std::string_view)> emit) : emit_(std::move(emit)) {}
  void finish() {
    emit_(buffer_);
    buffer_.clear();
  }

  template <class T>
  PortableWriter& operator&(const T& value) {
    if constexpr (std::is_same_v<T, double>) {
      const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
      buffer_.append(bytes.data(), bytes.size());
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      append_varint(static_cast<std::uint64_t>(value), buffer_);
    } else if constexpr (std::is_same_v<T, std::string>) {
      *this& value.size();
      if (value.size() < kPart) {
        buffer_ += value;
      } else {
        finish();
        emit_(value);
      }
    } else if constexpr (IsPair<T>) {
      *this& value.first& value.second;
    } else if constexpr (requires { value.begin(); }) {
      *this& value.size();
      for (const auto& item : value) *this& item;
    } else {
      const_cast<T&>(value).serialize(*this, 0);  // one member serves reading and writing
      if (buffer_.size() >= kPart) finish();
    }
    return *this;
  }

 private:
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::size_t kPart = 1 << 18;
  std::function<void(std::string_view)> emit_;
  std::string buffer_;
};

template <class... Values>
std::string to_portable(const Values&... values) {
  std::string bytes;
  PortableWriter writer([&](std::string_view part) { bytes += part; });
  (writer & ... & values);
  writer.finish();
  return bytes;
}

/// How a reader finds a type's members. An older format has a layout of its own.
struct CurrentLayout {
  template <class Reader, class T>
  static void read(Reader& reader, T& value) {
    value.serialize(reader, 0);
  }
};

template <class Layout = CurrentLayout>
class PortableReader {
 public:
  using is_loading = std::true_type;

  explicit PortableReader(std::string_view bytes) : rest_(bytes) {}
  template <class... Values>
  void read_all(Values&... values) {
    (*this & ... & values);
    if (rest_.left() > 0) throw MalformedArchive("it goes on after its end");
  }

  template <class T>
  PortableReader& operator&(T& value) {
    if constexpr (std::is_same_v<T, double>) {
      std::memcpy(&value, rest_.take(sizeof value).data(), sizeof value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(rest_.varint());
    } else if constexpr (std::is_same_v<T, std::string>) {
      const std::string_view bytes = rest_.take(rest_.varint());
      reserve_large(value, bytes.size());
      value = bytes;
    } else if constexpr (IsPair<T>) {
      *this& value.first& value.second;
    } else if constexpr (requires { value.begin(); }) {
      if (++depth_ > kDeepest) throw MalformedArchive("it nests too deeply");
      value.clear();
      // A wrong size cannot ask for memory that the file does not justify.
      std::uint64_t left = rest_.varint();
      if constexpr (std::is_trivially_copyable_v<typename T::value_type> && requires { value.reserve(0); })
        value.reserve(std::min<std::uint64_t>(left, rest_.left() / 8));
      for (; left > 0; --left) read_item(value);
      --depth_;
    } else {
      Layout::read(*this, value);
    }
    return *this;
  }

 private:
  static constexpr int kDeepest = 8192;

  template <class Container>
  void read_item(Container& container) {
    if constexpr (requires { container.emplace_back(); }) {
      *this& container.emplace_back();
    } else {
      typename Container::key_type key{};
      *this& key;
      if constexpr (requires { typename Container::mapped_type; }) {
        *this& container.try_emplace(container.end(), std::move(key))->second;
      } else {
        container.insert(container.end(), std::move(key));
      }
    }
  }

  ByteReader rest_;
  int depth_ = 0;
};

}  // namespace statsreduce
