#include "input/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <utility>

#include "base/text.hpp"

namespace statsreduce {
namespace {

using namespace std::string_view_literals;

class Converter final : public ByteSource {
 public:
  Converter(ByteSource& bytes, std::string encoding)
      : bytes_(bytes), encoding_(std::move(encoding)), handle_(iconv_open("UTF-8", encoding_.c_str())) {
    if (reinterpret_cast<std::intptr_t>(handle_) == -1) throw ReadError("unknown encoding " + quote(encoding_));
  }
  ~Converter() override { iconv_close(handle_); }

  std::size_t read(std::span<char> out) override {
    for (std::size_t wanted = 1; rest_.empty();) {
      const std::string_view in = bytes_.peek(wanted);
      if (in.empty()) return 0;
      if (in.size() < wanted) throw ReadError(fmt::format("the file ends inside a character of {}", encoding_));
      char* from = const_cast<char*>(in.data());
      char* to = converted_.data();
      std::size_t unread = in.size();
      std::size_t room = converted_.size();
      const bool invalid = iconv(handle_, &from, &unread, &to, &room) == SIZE_MAX && errno == EILSEQ;
      rest_ = {converted_.data(), to};
      if (invalid && rest_.empty()) {
        throw ReadError(fmt::format("byte 0x{:02X} is not valid in {}", static_cast<unsigned char>(*from), encoding_));
      }
      bytes_.skip(in.size() - unread);
      wanted = unread + 1;
    }
    return hand_over(rest_, out);
  }

 private:
  Lookahead bytes_;
  std::string encoding_;
  iconv_t handle_;
  std::array<char, 1 << 15> converted_{};
  std::string_view rest_;
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kSignatures{{
    {"\xFF\xFE\0\0"sv, "utf-32le"},
    {"\0\0\xFE\xFF"sv, "utf-32be"},
    {"<\0\0\0"sv, "utf-32le"},
    {"\0\0\0<"sv, "utf-32be"},
    {"\xFF\xFE"sv, "utf-16le"},
    {"\xFE\xFF"sv, "utf-16be"},
    {"<\0"sv, "utf-16le"},
    {"\0<"sv, "utf-16be"},
}};

}  // namespace

std::string declared_encoding(std::string_view text) {
  if (!text.starts_with("<?xml") || text.size() < 6 || !is_space(text[5])) return "utf-8";
  text = text.substr(0, text.find("?>"));
  const std::size_t open = text.find_first_of("\"'", text.find("encoding"));
  if (open == std::string_view::npos) return "utf-8";
  const std::string name = ascii_lower(text.substr(open + 1, text.find(text[open], open + 1) - open - 1));
  // iconv reads what follows a slash as permission to drop or replace characters.
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") != std::string::npos) {
    throw ReadError("unknown encoding " + quote(name));
  }
  return name == "utf8" ? "utf-8" : name;
}

std::string encoding_of(Lookahead& bytes) {
  std::string_view start = bytes.peek(4);
  for (const auto& [signature, encoding] : kSignatures) {
    if (start.starts_with(signature)) return std::string(encoding);
  }
  if (start.starts_with(kEbcdicDeclaration)) {
    MemorySource head(std::string(bytes.peek(1024).substr(0, 1024)));
    std::string declaration;
    read_into(declaration, *to_utf8(head, "ibm037"), SIZE_MAX);
    std::string page = declared_encoding(declaration);
    if (page.starts_with("utf-")) throw ReadError("the file is in EBCDIC, and its declaration must name the code page");
    return page;
  }
  while (start.size() < (1 << 16) && start.find('>') == std::string_view::npos) {
    const std::size_t seen = start.size();
    if ((start = bytes.peek(seen + 1)).size() == seen) break;
  }
  const bool marked = start.starts_with(kByteOrderMark);
  std::string declared = declared_encoding(start.substr(std::min(start.find('<'), start.size())));
  // An editor that saves as UTF-8 adds the mark but leaves the declaration; and 8-bit text cannot be UTF-16.
  return marked || declared.starts_with("utf-16") ? "utf-8" : declared;
}

std::unique_ptr<ByteSource> to_utf8(ByteSource& bytes, const std::string& encoding) {
  return std::make_unique<Converter>(bytes, encoding);
}

}  // namespace statsreduce
