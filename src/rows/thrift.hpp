#pragma once

#include <cstdint>
#include <string_view>

#include "rows/byte_buffer.hpp"

namespace statsreduce {

enum class ThriftType : std::uint8_t {
  yes = 1,
  no = 2,
  i32 = 5,
  i64 = 6,
  binary = 8,
  list = 9,
  structure = 12,
};

/// Writes one struct in Thrift's compact protocol, which is the form of all of Parquet's metadata. Fields must come in
/// the order of their ids.
class ThriftStruct {
 public:
  /// Writes a whole struct, whose fields are those that `fill(ThriftStruct&)` adds.
  template <class Fill>
  static void write(ByteBuffer& out, const Fill& fill) {
    ThriftStruct fields(out);
    fill(fields);
    out.append_byte(0);
  }

  void boolean(int id, bool value);
  void i32(int id, std::int64_t value);
  void i64(int id, std::uint64_t value);
  void binary(int id, std::string_view value);

  template <class Enum>
  void enumerator(int id, Enum value) {
    i32(id, static_cast<std::int64_t>(value));
  }

  template <class Fill>
  void structure(int id, const Fill& fill) {
    field(id, ThriftType::structure);
    write(out_, fill);
  }

  /// A struct without fields, as most members of a union are.
  void empty_structure(int id) {
    structure(id, [](ThriftStruct& /*none*/) {});
  }

  /// Starts a list. Exactly `size` items must follow.
  void list(int id, ThriftType items, std::size_t size);
  void i32_item(std::int64_t value);
  void binary_item(std::string_view value);
  template <class Fill>
  void structure_item(const Fill& fill) {
    write(out_, fill);
  }
  /// Items that are in the protocol already.
  void encoded_items(std::string_view bytes) { out_.append(bytes); }

 private:
  explicit ThriftStruct(ByteBuffer& out) : out_(out) {}
  void field(int id, ThriftType type);
  void zigzag(std::int64_t value);

  ByteBuffer& out_;
  int last_id_ = 0;
};

}  // namespace statsreduce
