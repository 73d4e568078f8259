#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/mapped_file.hpp"

namespace statsreduce {

/// Flaws that have one obvious reading, and were read that way.
struct Flaws {
  std::uint64_t late_declarations = 0;  ///< After blank lines or extra byte order marks.
  std::uint64_t further_documents = 0;
  std::uint64_t bare_ampersands = 0;
  std::uint64_t control_characters = 0;

  void add(const Flaws& other) {
    late_declarations += other.late_declarations;
    further_documents += other.further_documents;
    bare_ampersands += other.bare_ampersands;
    control_characters += other.control_characters;
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& late_declarations& further_documents& bare_ampersands& control_characters;
  }
};

/// The part of a stream that is in memory, with all that concerns single characters: UTF-8, references, control
/// characters and lines. Offsets are within the window, and faults are `SyntaxError`s.
class TextWindow {
 public:
  using Extent = std::pair<std::uint32_t, std::uint32_t>;

  void reset(std::uint64_t stream_offset, bool ascii_only);

  /// Reads up to `bytes` more. Returns false at the end of the stream.
  bool fill(ByteSource& source, std::size_t bytes);

  /// Checks up to `bytes` of what was read and not yet checked. Returns whether there was any.
  bool check_more(std::size_t bytes);

  /// Judges the references and control characters before `end`. In `opaque` spans an `&` means nothing.
  void judge(std::size_t end, std::span<const Extent> opaque, Flaws& flaws);

  void drop_front(std::size_t bytes);

  /// Takes back all from `offset` on.
  void truncate(std::size_t offset);

  [[nodiscard]] std::string_view all() const { return {text_, size_}; }
  [[nodiscard]] std::string_view checked() const { return {text_, checked_}; }
  [[nodiscard]] std::uint64_t stream_offset() const { return stream_offset_; }

  /// The line feeds between where the window was reset and `offset`.
  [[nodiscard]] std::uint64_t lines_before(std::size_t offset) const;

 private:
  /// Finds the first wrong byte.
  void refuse_encoding(std::size_t from, std::size_t end) const;
  void judge_reference(std::uint32_t offset, Flaws& flaws) const;

  std::unique_ptr<char, decltype(&std::free)> data_{nullptr, std::free};  // realloc grows it without a second copy
  const char* text_ = nullptr;                                            ///< In `data_`, or in `lender_`.
  MappedFile* lender_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  std::size_t checked_ = 0;
  std::uint64_t stream_offset_ = 0;
  std::uint64_t line_feeds_ = 0;  ///< Before `checked_`.
  std::vector<std::uint32_t> suspects_;
  std::string scratch_;
  bool ascii_only_ = false;
  bool ended_ = false;
};

}  // namespace statsreduce
