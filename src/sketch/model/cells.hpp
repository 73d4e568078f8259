#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/varint.hpp"
#include "outline/field_stats.hpp"
#include "sketch/model/level.hpp"

// The two levels that hold no XML keep *condensed* records. Such a record is a *row* of names and cells, in document
// order. A name opens a node, and a cell ends the innermost one and has its value. At the level of facts:
//
//   <order id="7"><city>Kuala Lumpur</city><note>Ring twice, and …</note></order>
//
//   order  @id "7"  city hash(Kuala Lumpur)  note length(300)  length(312)
//
// Values are decoded and trimmed. An element with child elements has only the length of all its text. Whether a field
// has few values is known only at the end, so a row keeps a hash of short text, and the summary gives the text back.
// A stored sample has the same cells in columns; see sample_table.hpp.

namespace statsreduce {

using NameId = std::uint16_t;

/// The first byte of each item.
namespace cell_tag {
// Below `long_text`: that many bytes of text follow.
constexpr std::uint8_t long_text = 64;    ///< Then the number of bytes, and those.
constexpr std::uint8_t hash = 65;         ///< Then the text's `value_word`.
constexpr std::uint8_t length = 66;       ///< Then the number of characters.
constexpr std::uint8_t padding = 67;      ///< Then the number of blanks that were trimmed from the next cell.
constexpr std::uint8_t long_code = 68;    ///< Then a place in the column's dictionary. Only in columns.
constexpr std::uint8_t first_code = 69;   ///< From here on the tag is that place.
constexpr std::uint8_t first_name = 192;  ///< Its low bits and the next byte are a `NameId`. Only in rows.
}  // namespace cell_tag

// With more different names than this, or more bytes in them, there are no condensed levels.
constexpr std::size_t kMostNameBytes = 1 << 20;
constexpr std::size_t kMostNames = (256 - cell_tag::first_name) << 8;
constexpr std::size_t kNameBytes = 2;
constexpr std::size_t kLongestCell = kLongestKeptValue + 2 * (kLongestVarint + 1);
constexpr std::size_t kLongestPackedText = 7;

inline std::uint64_t hashed_word(std::string_view text, std::uint64_t characters) {
  return hash_text(text) >> 8 | characters << 56;
}

/// Stands for a text of 1 to `kLongestFewValue` bytes: all its bytes if they fit, or else a hash. The top byte has the
/// number of those bytes, or of the hashed characters.
inline std::uint64_t value_word(std::string_view text) {
  if (text.size() > kLongestPackedText) return hashed_word(text, count_characters(text));
  // Reads that overlap take any of these sizes without a loop.
  const auto byte = [&](std::size_t i) { return std::uint64_t{static_cast<std::uint8_t>(text[i])} << 8 * i; };
  const auto four = [&](std::size_t i) {
    std::uint32_t bytes = 0;
    std::memcpy(&bytes, &text[i], sizeof bytes);
    return std::uint64_t{bytes} << 8 * i;
  };
  const std::size_t size = text.size();
  return std::uint64_t{size} << 56 | (size < 4 ? byte(0) | byte(size / 2) | byte(size - 1) : four(0) | four(size - 4));
}

/// True of every number and date that the level of facts keeps, and quick to tell.
constexpr bool starts_as_number(std::string_view text) {
  if (text.empty() || text.size() > kLongestKeptNumber) return false;
  return is_digit(text[0]) || text[0] == '-' || text[0] == '+' || text[0] == '.' || text[0] == ',';
}

/// Then the level of facts has all the field's values, however many.
inline bool has_only_numbers_and_dates(const FieldStats& field) {
  return field.texts == 0 && field.longest <= kLongestKeptNumber;
}

// Each of these returns the end of what it wrote.

inline char* put_name(NameId name, char* out) {
  *out++ = static_cast<char>(cell_tag::first_name | name >> 8);
  *out++ = static_cast<char>(name);
  return out;
}

inline char* put_tagged(std::uint8_t tag, std::uint64_t number, char* out) {
  *out = static_cast<char>(tag);
  return put_varint(number, out + 1);
}

inline char* put_padding(std::uint64_t blanks, char* out) {
  return blanks > 0 ? put_tagged(cell_tag::padding, blanks, out) : out;
}

inline char* put_text(std::string_view text, char* out) {
  if (text.size() < cell_tag::long_text) {
    *out++ = static_cast<char>(text.size());
  } else {
    out = put_tagged(cell_tag::long_text, text.size(), out);
  }
  return std::ranges::copy(text, out).out;
}

inline char* put_word(std::uint64_t word, char* out) {
  *out++ = static_cast<char>(cell_tag::hash);
  std::memcpy(out, &word, sizeof word);
  return out + sizeof word;
}

inline char* put_hash(std::string_view text, std::size_t characters, char* out) {
  return put_word(hashed_word(text, characters), out);
}

/// What a row of that level keeps of a decoded and trimmed value of at most `kLongestKeptValue` bytes.
inline char* put_value(Level level, std::string_view text, std::size_t characters, char* out) {
  if (level == Level::names || text.size() <= kLongestPackedText || starts_as_number(text)) return put_text(text, out);
  return text.size() > kLongestFewValue ? put_tagged(cell_tag::length, characters, out)
                                        : put_hash(text, characters, out);
}

/// Bytes that are written through a pointer.
class CellBuffer {
 public:
  /// With room for `bytes` more.
  char* end(std::size_t bytes = kLongestCell) {
    if (size_ + bytes > bytes_.size()) [[unlikely]]
      bytes_.resize(2 * size_ + bytes);
    return bytes_.data() + size_;
  }
  void keep_until(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.data()); }
  void clear() { size_ = 0; }
  [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), size_}; }

 private:
  std::string bytes_;
  std::size_t size_ = 0;
};

/// One value of a row or a column.
struct Cell {
  enum Kind : std::uint8_t { has_text, has_hash, has_length };

  Kind kind = has_text;
  std::string_view text{};
  std::uint64_t word = 0;     ///< If it has a hash.
  std::uint64_t omitted = 0;  ///< The characters that neither of those stands for.

  [[nodiscard]] std::uint64_t hashed_characters() const { return word >> 56; }
  [[nodiscard]] std::uint64_t characters() const { return omitted + hashed_characters() + count_characters(text); }
};

/// The kinds that rows and columns share, after the tag.
[[gnu::always_inline]] inline void read_cell(std::uint8_t tag, ByteReader& bytes, Cell& cell) {
  if (tag < cell_tag::long_text) {
    cell.text = bytes.take(tag);
  } else if (tag == cell_tag::length) {
    cell.kind = Cell::has_length;
    cell.omitted += bytes.varint();
  } else if (tag == cell_tag::hash) {
    cell.kind = Cell::has_hash;
    std::memcpy(&cell.word, bytes.take(sizeof cell.word).data(), sizeof cell.word);
  } else {
    const std::uint64_t size = bytes.varint();
    if (tag != cell_tag::long_text || size > kLongestKeptValue) ByteReader::refuse("a value is of no known kind");
    cell.text = bytes.take(size);
  }
}

/// Reads rows, one after the other.
class RowItems {
 public:
  explicit RowItems(std::string_view rows) : bytes_(rows) {}

  [[nodiscard]] std::size_t left() const { return bytes_.left(); }
  [[nodiscard]] bool is_at_name() const { return bytes_.peek() >= cell_tag::first_name; }

  NameId name() {
    const int high = bytes_.byte() - cell_tag::first_name;
    return static_cast<NameId>(high << 8 | bytes_.byte());
  }

  [[gnu::always_inline]] Cell cell() {
    Cell cell;
    std::uint8_t tag = bytes_.byte();
    if (tag == cell_tag::padding) [[unlikely]] {
      cell.omitted = bytes_.varint();
      tag = bytes_.byte();
    }
    read_cell(tag, bytes_, cell);
    return cell;
  }

 private:
  ByteReader bytes_;
};

}  // namespace statsreduce
