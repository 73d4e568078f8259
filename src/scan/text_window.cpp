#include "scan/text_window.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <cstring>

#include "scan/kernels.hpp"
#include "xml/decode.hpp"
#include "xml/limits.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

std::size_t character_length(char lead) {
  return static_cast<std::size_t>(std::clamp(std::countl_one(static_cast<unsigned char>(lead)), 1, 4));
}

/// `end`, or the start of a character that it would cut.
std::size_t whole_characters(std::string_view text, std::size_t from, std::size_t end) {
  std::size_t lead = end;
  while (lead > from && end - lead < 3 && is_continuation_byte(text[lead - 1])) --lead;
  return lead > from && lead - 1 + character_length(text[lead - 1]) > end ? lead - 1 : end;
}

}  // namespace

void TextWindow::reset(std::uint64_t stream_offset, bool ascii_only) {
  size_ = checked_ = line_feeds_ = 0;
  stream_offset_ = stream_offset;
  ascii_only_ = ascii_only;
  ended_ = false;
  lender_ = nullptr;
  suspects_.clear();
}

bool TextWindow::fill(ByteSource& source, std::size_t bytes) {
  if (auto* mapped = dynamic_cast<MappedFile*>(&source)) {
    const std::string_view lent = (lender_ = mapped)->lend(bytes);
    text_ = lent.data() - size_;
    size_ += lent.size();
    ended_ = lent.empty();
    return !ended_;
  }
  if (const std::size_t needed = size_ + bytes + kScanPadding; needed > capacity_) {
    capacity_ = needed + needed / 2;
    auto* grown = static_cast<char*>(std::realloc(data_.get(), capacity_));
    if (grown == nullptr) throw std::bad_alloc();
    std::ignore = data_.release();
    data_.reset(grown);
  }
  if (std::exchange(lender_, nullptr) != nullptr)
    std::memcpy(data_.get(), text_, size_);  // a filter has transitionped in front
  text_ = data_.get();
  const std::size_t got = source.read({data_.get() + size_, bytes});
  size_ += got;
  std::memset(data_.get() + size_, 0, kScanPadding);
  ended_ = got == 0;
  return !ended_;
}

bool TextWindow::check_more(std::size_t bytes) {
  std::size_t end = std::min(size_, checked_ + std::max<std::size_t>(bytes, 4));
  if (end < size_ || !ended_) end = whole_characters(all(), checked_, end);
  if (end == checked_) return false;
  const CharacterCensus census = survey_characters(all().substr(0, end), checked_, suspects_, scratch_);
  const std::string_view non_ascii = census.non_ascii;
  if (!non_ascii.empty() && (ascii_only_ || !simdjson::validate_utf8(non_ascii))) refuse_encoding(checked_, end);
  line_feeds_ += census.line_feeds;
  checked_ = end;
  return true;
}

void TextWindow::refuse_encoding(std::size_t from, std::size_t end) const {
  const char* const text = text_;

  for (std::size_t at = from; at < end;) {
    const std::size_t length = std::min(character_length(text[at]), end - at);
    const auto byte = static_cast<unsigned char>(text[at]);
    if (ascii_only_ && byte >= 0x80)
      throw SyntaxError(at, fmt::format("byte 0x{:02X} is not valid in US-ASCII, the declared encoding", byte));
    if (!simdjson::validate_utf8(text + at, length)) {
      throw SyntaxError(
          at, fmt::format("byte 0x{:02X} is not valid UTF-8; if the file has another encoding, it must declare it, "
                          "as in <?xml version=\"1.0\" encoding=\"windows-1252\"?>",
                          byte));
    }
    at += length;
  }
}

void TextWindow::judge(std::size_t end, std::span<const Extent> opaque, Flaws& flaws) {
  auto suspect = suspects_.begin();
  for (; suspect != suspects_.end() && *suspect < end; ++suspect) {
    while (!opaque.empty() && opaque.front().second <= *suspect) opaque = opaque.subspan(1);
    const char c = text_[*suspect];
    if (c == '\0') throw SyntaxError(*suspect, "a zero byte cannot stand in XML; is the file damaged?");
    if (c != '&') {
      ++flaws.control_characters;
    } else if (opaque.empty() || *suspect < opaque.front().first) {
      judge_reference(*suspect, flaws);
    }
  }
  suspects_.erase(suspects_.begin(), suspect);
}

void TextWindow::judge_reference(std::uint32_t offset, Flaws& flaws) const {
  const Reference reference = read_reference(all().substr(offset));
  const std::string_view spelling = leading_bytes(all().substr(offset, reference.length), 80);
  switch (reference.kind) {
    case Reference::bare: ++flaws.bare_ampersands; break;
    case Reference::character:
      if (reference.code_point < 0x20 && !is_space(static_cast<char>(reference.code_point))) ++flaws.control_characters;
      break;
    case Reference::invalid: throw SyntaxError(offset, fmt::format("{} is not the number of a character", spelling));
    case Reference::entity:
      throw SyntaxError(offset,
                        fmt::format("undefined entity {}: give the DTD that defines it with --dtd FILE", spelling));
  }
}

void TextWindow::drop_front(std::size_t bytes) {
  if (lender_ != nullptr) {
    lender_->give_back(text_ += bytes);
  } else {
    std::memmove(data_.get(), data_.get() + bytes, size_ - bytes);
  }
  size_ -= bytes;
  checked_ -= bytes;
  stream_offset_ += bytes;
  for (std::uint32_t& suspect : suspects_) suspect -= static_cast<std::uint32_t>(bytes);
}

void TextWindow::truncate(std::size_t offset) {
  line_feeds_ = lines_before(offset);
  size_ = checked_ = offset;
  ended_ = false;
  std::erase_if(suspects_, [&](std::uint32_t suspect) { return suspect >= offset; });
}

std::uint64_t TextWindow::lines_before(std::size_t offset) const {
  const auto between = [&](std::size_t from, std::size_t end) {
    return static_cast<std::uint64_t>(std::ranges::count(all().substr(from, end - from), '\n'));
  };
  return offset < checked_ ? line_feeds_ - between(offset, checked_) : line_feeds_ + between(checked_, offset);
}

}  // namespace statsreduce
