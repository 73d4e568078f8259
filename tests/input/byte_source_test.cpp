#include "input/byte_source.hpp"
#include "input/encoding.hpp"
#include "support/checks.hpp"
#include "support/documents.hpp"

namespace statsreduce::test {
namespace {

/// Gives one byte at a time, as a slow pipe does.
class Trickle final : public ByteSource {
 public:
  explicit Trickle(std::string bytes) : all_(std::move(bytes)) {}
  std::size_t read(std::span<char> out) override { return all_.read(out.first(1)); }

 private:
  MemorySource all_;
};

std::string in_utf8(std::string bytes) {
  Trickle pipe(std::move(bytes));
  Lookahead ahead(pipe);
  std::string text;
  read_into(text, *to_utf8(ahead, encoding_of(ahead)), SIZE_MAX);
  return text;
}

TEST(Lookahead, GivesEachByteOnceHoweverItIsMixed) {
  Random random(1);
  const std::string all = hostile_document(random, 200);
  Trickle pipe(all);
  Lookahead bytes(pipe);
  for (std::size_t at = 0; at < all.size();) {
    const std::size_t wanted = std::min<std::size_t>(1 + random.below(20), all.size() - at);
    ASSERT_EQ(bytes.peek(wanted).substr(0, wanted), all.substr(at, wanted));
    std::string taken;
    read_into(taken, bytes, random.below(30));
    ASSERT_EQ(taken, all.substr(at, taken.size()));
    const std::size_t kept = random.below(taken.size() + 1);
    bytes.unread(std::string_view(taken).substr(kept));
    at += kept;
  }
  EXPECT_EQ(bytes.peek(1), "");
}

TEST(Encoding, IsFoundByTheFirstBytesOrByTheDeclaration) {
  using namespace std::string_literals;
  EXPECT_TRUE(in_utf8("\xFF\xFE<\0a\0/\0>\0\x71\x67"s).ends_with("<a/>東"));
  EXPECT_TRUE(in_utf8("\xFE\xFF\0<\0a\0/\0>\x67\x71"s).ends_with("<a/>東"));
  EXPECT_TRUE(in_utf8("<?xml version='1.0' encoding='ISO-8859-1'?><a>\xE9</a>").ends_with("<a>é</a>"));
  EXPECT_EQ(declared_encoding("<?xml version='1.0'?><a encoding='koi8-r'/>"), "utf-8");
}

TEST(Encoding, RefusesHalfACharacter) {
  using namespace std::string_literals;
  EXPECT_THROW(in_utf8("\xFF\xFE<\0a\0/\0>\0\x71"s), ReadError);
}

TEST(FileSource, NamesAFileThatIsNotThere) {
  EXPECT_TRUE(refuses([] { read_file("/nonexistent/a.xml"); }, Fault::input, "/nonexistent/a.xml"));
}

}  // namespace
}  // namespace statsreduce::test
