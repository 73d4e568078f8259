#include "xml/spelling_style.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.hpp"

namespace statsreduce {
namespace {

enum Way : std::uint8_t { literal, named, decimal, hexadecimal, normalised, kWays };

/// Each of these is a kind of its own. Other ASCII is the next kind, and all else the one after it.
constexpr std::string_view kSpecial = "<>&\"'\n\t ";
constexpr std::size_t kOtherAscii = kSpecial.size();
constexpr std::size_t kBeyondAscii = kOtherAscii + 1;
/// A kind that is no character. Markup within a value counts as two ways of it, and so agrees with nothing.
constexpr std::size_t kMarkup = kBeyondAscii + 1;

constexpr std::uint64_t bit(std::size_t kind, Way way) { return std::uint64_t{1} << (kind * kWays + way); }

constexpr std::size_t kind_of(std::uint32_t character) {
  if (character >= 0x80) return kBeyondAscii;
  return std::min(kSpecial.find(static_cast<char>(character)), kOtherAscii);
}

constexpr auto kLiteralBits = [] {
  std::array<std::uint64_t, 256> bits{};
  for (std::uint32_t byte = 0; byte < bits.size(); ++byte) bits[byte] = bit(kind_of(byte), literal);
  return bits;
}();

Way way_of_reference(std::string_view reference) {
  if (reference[1] != '#') return named;
  return reference[2] == 'x' ? hexadecimal : decimal;
}

}  // namespace

std::optional<std::string_view> within_cdata(std::string_view raw) {
  constexpr std::string_view opening = "<![CDATA[";
  constexpr std::string_view closing = "]]>";
  if (!raw.starts_with(opening) || raw.find(closing) != raw.size() - closing.size()) return std::nullopt;
  return trim(raw.substr(opening.size(), raw.size() - opening.size() - closing.size()));
}

SpellingStyle::SpellingStyle(std::string_view raw, Quoting quoting) {
  const std::optional<std::string_view> inner = within_cdata(raw);
  const bool is_cdata = inner.has_value();
  raw = inner.value_or(raw);
  if (!is_cdata && raw.find('<') != std::string_view::npos) ways_ = bit(kMarkup, literal) | bit(kMarkup, named);
  for (std::size_t at = 0; at < raw.size(); ++at) {
    const char c = raw[at];
    const Reference reference = c == '&' && !is_cdata ? read_reference(raw.substr(at)) : Reference{};
    if (reference.kind == Reference::character) {
      ways_ |= bit(kind_of(reference.code_point), way_of_reference(raw.substr(at)));
      at += reference.length - 1;
    } else if (quoting == Quoting::attribute && (c == '\r' || c == '\n' || c == '\t')) {
      ways_ |= bit(kind_of(' '), normalised);
    } else if (c == '\r') {
      ways_ |= bit(kind_of('\n'), normalised);
      if (raw.substr(at).starts_with("\r\n")) ++at;
    } else {
      ways_ |= kLiteralBits[static_cast<std::uint8_t>(c)];
    }
  }
}

bool SpellingStyle::is_consistent() const {
  for (std::uint64_t rest = ways_; rest != 0; rest >>= kWays) {
    if (std::popcount(rest % (1U << kWays)) > 1) return false;
  }
  return true;
}

bool SpellingStyle::is_literal() const {
  std::uint64_t rest = ways_;
  for (std::size_t kind = 0; kind <= kMarkup; ++kind) rest &= ~bit(kind, literal);
  return rest == 0;
}

}  // namespace statsreduce
