#include "input/unpack.hpp"
#include <fmt/core.h>
#include <cstdlib>
#include <map>
#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

using Members = std::map<std::string, std::string>;

/// The standard tools do the packing.
void shell(const TempFolder& folder, const std::string& command) {
  ASSERT_EQ(std::system(fmt::format("cd {} && {}", folder.path(), command).c_str()), 0) << command;
}

Members xml_in(const std::string& path, unsigned helpers = 0) {
  Members members;
  for_each_member(list_inputs(path).at(0), helpers, nullptr, [&](Member& member) {
    if (member.kind == Member::Kind::xml) read_into(members[member.inner_path], member.bytes, SIZE_MAX);
  });
  return members;
}

class Compressed : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Tools, Compressed, testing::Values("gzip", "bzip2", "xz", "zstd"));

TEST_P(Compressed, GivesEveryStreamWhateverTheNameAndRefusesACutOne) {
  const TempFolder folder;
  Random random(1);
  const std::string xml = plain_document(random, 20000);
  folder.write("a", xml);
  shell(folder, fmt::format("({0} <a && {0} <a) >twice.xml && head -c -5 twice.xml >cut.xml", GetParam()));
  for (const unsigned helpers : {0U, 2U}) {
    EXPECT_TRUE(xml_in(folder.path("twice.xml"), helpers) == (Members{{"", xml + xml}}));
    EXPECT_THROW(xml_in(folder.path("cut.xml"), helpers), std::runtime_error);
  }
}

TEST(Archive, GivesItsXmlAlsoFromAnArchiveWithin) {
  const TempFolder folder;
  folder.write("d/a.xml", "<a/>");
  folder.write("d/no-ending", "\n<b/>");
  folder.write("d/notes.txt", "text");
  folder.write("d/.hidden.xml", "<c/>");
  shell(folder, "tar czf inner.tgz d && tar cf outer.tar inner.tgz");
  EXPECT_EQ(xml_in(folder.path("outer.tar")),
            (Members{{"/inner.tgz/d/a.xml", "<a/>"}, {"/inner.tgz/d/no-ending", "\n<b/>"}}));
}

TEST(Listing, FindsAllBelowAFolderOrThatMatchesAPattern) {
  const TempFolder folder;
  for (const char* name : {"d/a.xml", "d/e/b.xml", "d/c.xml"}) folder.write(name, "<a/>");
  EXPECT_EQ(list_inputs(folder.path("d")).size(), 3);
  EXPECT_EQ(list_inputs(folder.path("d/*.xml")).size(), 2);
  EXPECT_TRUE(list_inputs(folder.path("absent")).empty());
}

TEST(Listing, NoticesAFileThatHasChanged) {
  const TempFolder folder;
  const Input input = list_inputs(folder.write("a.xml", "<a/>")).at(0);
  check_unchanged(input);
  folder.write("a.xml", "<longer/>");
  EXPECT_TRUE(refuses([&] { check_unchanged(input); }, Fault::input, "a.xml"));
}

}  // namespace
}  // namespace statsreduce::test
