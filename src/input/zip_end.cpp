#include "input/zip_end.hpp"

#include "input/byte_source.hpp"

namespace statsreduce {
namespace {

using namespace std::string_view_literals;

// The records at the end of a zip file, as PKWARE's APPNOTE.TXT has them in 4.3.14 to 4.3.16.
constexpr std::string_view kEndSignature = "PK\x05\x06";
constexpr std::size_t kEndBytes = 22;
constexpr std::string_view kLocatorSignature = "PK\x06\x07";
constexpr std::size_t kLocatorBytes = 20;
constexpr std::string_view kWideEndSignature = "PK\x06\x06";
constexpr std::size_t kWideEndBytes = 56;

}  // namespace

void ZipEnd::add(std::string_view bytes) {
  const std::size_t used = bytes.find_last_not_of('\0') + 1;
  if (used > 0) {
    if (tail_.size() > 4 * kNeeded) tail_.erase(0, tail_.size() - kNeeded);
    tail_.append(std::min<std::uint64_t>(padding_, kNeeded), '\0').append(bytes.substr(0, used));
    end_ += padding_ + used;
    padding_ = 0;
  }
  padding_ += bytes.size() - used;
}

std::uint64_t ZipEnd::number_at(std::size_t at, std::size_t bytes) const {
  std::uint64_t number = 0;
  while (bytes-- > 0)
    number = number << 8 | (at + bytes < tail_.size() ? static_cast<unsigned char>(tail_[at + bytes]) : 0U);
  return number;
}

ZipEnd::Directory ZipEnd::directory() const {
  const std::string_view tail = tail_;
  const auto offset_of = [&](std::size_t at) { return end_ - (tail.size() - at); };
  std::string_view problem = "it is cut short";
  // A comment, too, may hold the signature.
  for (std::size_t at = tail.size(); at > 0 && (at = tail.rfind(kEndSignature, at - 1)) != std::string_view::npos;) {
    if (at + kEndBytes > tail.size() + padding_) continue;
    Directory found{number_at(at + 10, 2), offset_of(at) + kEndBytes};
    std::uint64_t directory_end = number_at(at + 16, 4) + number_at(at + 12, 4);
    std::size_t records = at;
    if (at >= kLocatorBytes + kWideEndBytes && tail.substr(at - kLocatorBytes).starts_with(kLocatorSignature)) {
      records = tail.rfind(kWideEndSignature, at - kLocatorBytes - kWideEndBytes);
      if (records == std::string_view::npos) continue;
      found.members = number_at(records + 32, 8);
      directory_end = number_at(records + 48, 8) + number_at(records + 40, 8);
    }
    const bool starts_with_the_file = static_cast<std::uint32_t>(directory_end - offset_of(records)) == 0;
    const std::size_t comment_end = at + kEndBytes + number_at(at + 20, 2);
    const bool ends_with_the_file = tail.find_first_not_of("\0\r\n \x1A"sv, comment_end) == std::string_view::npos;
    if (starts_with_the_file && ends_with_the_file) return found;
    problem = "it is cut short, or more than one zip file was joined into it; give each as a file of its own";
  }
  throw ReadError("cannot read the archive: " + std::string(problem));
}

}  // namespace statsreduce
