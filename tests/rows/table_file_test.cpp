#include <gtest/gtest.h>

#include "base/text.hpp"
#include "tables.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kHeldBack = 4 << 20;
const std::vector<NamedColumn> kColumns{{"a"}};
constexpr std::string_view kHeader = "a\n";

TEST(TableFile, HoldsBackItsStart) {
  std::string bytes;
  TableFile file(kColumns, {}, [&](std::string_view part) { bytes += part; });
  file.append({std::string(kHeldBack - kHeader.size(), 'x'), 1});
  EXPECT_TRUE(bytes.empty());
  file.append({"y", 1});
  EXPECT_EQ(bytes.size(), kHeldBack + 1);
  file.append({"z", 1});
  file.finish();
  EXPECT_TRUE(bytes.starts_with("a\nx") && bytes.ends_with("xyz"));
}

TEST(TableFile, MarksCsvByItsStartAloneWhereverChunksEnd) {
  const auto is_marked = [](std::size_t offset_of_accent) {
    const std::string cell = std::string(offset_of_accent - kHeader.size(), 'x') + "é";
    return file_of(kColumns, {cells_of({{cell}})}, {}).starts_with(kByteOrderMark);
  };
  EXPECT_TRUE(is_marked(kHeldBack - 1));
  EXPECT_FALSE(is_marked(kHeldBack));
  EXPECT_EQ(file_of(kColumns, {cells_of({{"é"}})}, {TableFormat::jsonl}), "{\"a\":\"é\"}\n");
}

TEST(RowEncoder, OfTextIsFullAtAMebibyte) {
  const std::string cell(1023, 'x');
  const std::vector<Cells> row{cells_of({{cell}})};
  const auto encoder = make_encoder(kColumns, {});
  while (!encoder->is_full()) encoder->add(row, 1);
  EXPECT_EQ(encoder->take().rows, 1024U);
  EXPECT_FALSE(encoder->is_full());
  EXPECT_EQ(encoder->take().bytes, "");
}

}  // namespace
}  // namespace statsreduce
