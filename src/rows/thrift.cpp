#include "rows/thrift.hpp"

#include <utility>

#include "base/invariant.hpp"

namespace statsreduce {
namespace {

constexpr int kLargestNibble = 15;

char nibbles(int high, ThriftType low) { return static_cast<char>(high << 4 | static_cast<int>(low)); }

}  // namespace

void ThriftStruct::boolean(int id, bool value) { field(id, value ? ThriftType::yes : ThriftType::no); }

void ThriftStruct::i32(int id, std::int64_t value) {
  field(id, ThriftType::i32);
  i32_item(value);
}

void ThriftStruct::i64(int id, std::uint64_t value) {
  field(id, ThriftType::i64);
  zigzag(static_cast<std::int64_t>(value));
}

void ThriftStruct::binary(int id, std::string_view value) {
  field(id, ThriftType::binary);
  binary_item(value);
}

void ThriftStruct::list(int id, ThriftType items, std::size_t size) {
  field(id, ThriftType::list);
  if (size < kLargestNibble) {
    out_.append_byte(nibbles(static_cast<int>(size), items));
  } else {
    out_.append_byte(nibbles(kLargestNibble, items));
    out_.append_varint(size);
  }
}

void ThriftStruct::i32_item(std::int64_t value) {
  invariant(std::in_range<std::int32_t>(value), "a field of 32 bits holds its value");
  zigzag(value);
}

void ThriftStruct::binary_item(std::string_view value) {
  out_.append_varint(value.size());
  out_.append(value);
}

void ThriftStruct::field(int id, ThriftType type) {
  const int step = id - std::exchange(last_id_, id);
  invariant(step > 0 && step <= kLargestNibble, "the ids of fields rise in short steps");
  out_.append_byte(nibbles(step, type));
}

void ThriftStruct::zigzag(std::int64_t value) {
  out_.append_varint(static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63));
}

}  // namespace statsreduce
