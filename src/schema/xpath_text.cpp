#include "schema/xpath_text.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/text.hpp"

namespace statsreduce {
namespace {

bool is_letter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  // Past ASCII, the characters that no name of XPath may have start with one of these bytes.
  if (byte >= 0x80) return byte != 0xC2 && byte != 0xE2 && byte < 0xF3;
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/// The scanner lets a name have characters that XML, and so XPath, does not.
bool is_surely_a_name(std::string_view name) {
  const auto continues_name = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '.'; };
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, continues_name);
}

}  // namespace

std::string xpath_literal(std::string_view text) {
  // XPath has no escapes, so each piece ends before the second kind of quote.
  std::vector<std::string> pieces;
  do {
    const std::string_view piece = text.substr(0, std::max(text.find('"'), text.find('\'')));
    const char quote = piece.find('"') == std::string_view::npos ? '"' : '\'';
    pieces.push_back(fmt::format("{0}{1}{0}", quote, piece));
    text.remove_prefix(piece.size());
  } while (!text.empty());
  return pieces.size() == 1 ? pieces.front() : fmt::format("concat({})", fmt::join(pieces, ", "));
}

std::string xpath_step(const UnitedPath& path) {
  const std::string_view local = local_name(path.written_name());
  const bool can_be_named = is_surely_a_name(local);
  std::string step = path.is_attribute() ? "@" : "";
  step += can_be_named ? local : "*";
  if (!can_be_named || path.shares_local_name) step += fmt::format("[name()={}]", xpath_literal(path.written_name()));
  return step;
}

std::string join_steps(std::string_view first, std::string_view second) {
  if (first == ".") return std::string(second);
  return second == "." ? std::string(first) : fmt::format("{}/{}", first, second);
}

}  // namespace statsreduce
