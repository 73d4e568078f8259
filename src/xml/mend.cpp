#include "xml/mend.hpp"

#include "base/text.hpp"
#include "xml/decode.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

constexpr bool is_forbidden(std::uint32_t code) {
  return (code < ' ' && !is_space(static_cast<char>(code))) || code == 0xFFFE || code == 0xFFFF;
}

/// The first byte that may start a flaw. Blocks without a branch inside are vectorised by the compiler.
std::size_t find_suspect(std::string_view raw, std::size_t at) {
  const auto suspect = [](unsigned char c) {
    return static_cast<unsigned char>((c == '&') | (c == 0xEF) | ((c < ' ') & (c != '\n') & (c != '\t') & (c != '\r')));
  };
  for (constexpr std::size_t block = 32; at + block <= raw.size(); at += block) {
    unsigned char any = 0;
    for (std::size_t i = 0; i < block; ++i) any |= suspect(static_cast<unsigned char>(raw[at + i]));
    if (any != 0) break;
  }
  while (at < raw.size() && suspect(static_cast<unsigned char>(raw[at])) == 0) ++at;
  return at;
}

/// Tells, for rising places, whether they are in a comment, an instruction or CDATA, where `&` means nothing.
class OpaqueFinder {
 public:
  explicit OpaqueFinder(std::string_view raw) : raw_(raw) {}

  bool holds(std::size_t at) {
    while (end_ <= at) {
      const Markup markup = next_markup(raw_, end_);
      const bool is_opaque =
          markup.kind == Markup::comment || markup.kind == Markup::cdata || markup.kind == Markup::instruction;
      end_ = markup ? markup.end : raw_.size();
      begin_ = is_opaque ? markup.begin : end_;
    }
    return begin_ <= at;
  }

 private:
  std::string_view raw_;
  std::size_t begin_ = 0, end_ = 0;
};

}  // namespace

void append_mended(std::string& xml, std::string_view raw) {
  OpaqueFinder opaque(raw);
  std::size_t copied = 0;
  for (std::size_t at = find_suspect(raw, 0); at < raw.size(); at = find_suspect(raw, at + 1)) {
    const std::string_view rest = raw.substr(at);
    const auto replace = [&](std::size_t bytes, std::string_view with) {
      xml.append(raw, copied, at - copied).append(with);
      copied = at + bytes;
    };
    if (rest.front() == '&') {
      const Reference reference = read_reference(rest);
      if (reference.kind == Reference::bare && !opaque.holds(at)) replace(1, "&amp;");
      if (is_forbidden(reference.code_point) && reference.kind == Reference::character && !opaque.holds(at))
        replace(reference.length, kReplacement);
    } else if (rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF")) {
      replace(3, kReplacement);
    } else if (rest.front() != '\xEF') {
      replace(1, kReplacement);
    }
  }
  xml.append(raw, copied);
}

}  // namespace statsreduce
