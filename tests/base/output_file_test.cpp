#include "base/output_file.hpp"
#include "input/byte_source.hpp"
#include "support/checks.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

TEST(OutputFile, ChangesNothingUntilItIsCommitted) {
  const TempFolder folder;
  const std::string path = folder.write("a", "old");
  OutputFile(path).write("abandoned");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  OutputFile file(path);
  file.write("new");
  EXPECT_EQ(read_file(path), "old");
  file.commit();
  EXPECT_EQ(read_file(path), "new");
}

TEST(OutputFile, WritesThroughALinkAndNamesAPathThatCannotBeWritten) {
  const TempFolder folder;
  std::filesystem::create_symlink(folder.write("a", "old"), folder.path("link"));
  OutputFile file(folder.path("link"));
  file.write("new");
  file.commit();
  EXPECT_EQ(read_file(folder.path("a")), "new");
  EXPECT_TRUE(refuses([&] { const OutputFile nowhere(folder.path("absent/a")); }, Fault::input, "absent/a"));
}

}  // namespace
}  // namespace statsreduce::test
