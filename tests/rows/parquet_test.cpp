// The parts of the Parquet writer. tests/cli/test_tables.py has other programs read whole files.

#include <gtest/gtest.h>
#include <malloc.h>

#include "base/random.hpp"
#include "rows/parquet_extremes.hpp"
#include "rows/run_length.hpp"
#include "rows/thrift.hpp"
#include "tables.hpp"

namespace statsreduce {
namespace {

using namespace std::string_view_literals;

std::string runs_of(const std::vector<std::uint32_t>& numbers, unsigned width) {
  ByteBuffer out;
  append_runs<std::uint32_t>(numbers, width, out);
  return std::string(out.view());
}

ColumnExtremes<std::string_view> extremes_of(std::string_view text) {
  ColumnExtremes<std::string_view> extremes;
  extremes.add(text);
  return extremes;
}

std::size_t allocated() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// The most memory that an encoder takes for one row group of random texts, of which there are `distinct`.
std::size_t memory_for_row_group(std::size_t width, std::uint64_t distinct) {
  constexpr std::size_t batch_rows = 16;
  const std::vector<NamedColumn> columns(width);
  std::vector<Cells> batch(width, cells_of(std::vector(batch_rows, Items{""})));
  std::vector<std::string> texts(1 << 20);
  Random random(1);
  for (std::string& text : texts) text = std::to_string(random.bits());

  const std::size_t before = allocated();
  std::size_t most = before;
  const auto encoder = make_encoder(columns, {TableFormat::parquet});
  for (std::size_t batches = 0; !encoder->is_full(); ++batches) {
    for (Cells& cells : batch) {
      for (std::string_view& item : cells.values.items) item = texts[random.below(distinct)];
    }
    encoder->add(batch, batch_rows);
    if (batches * width % 1000 == 0) most = std::max(most, allocated());
  }
  const std::size_t when_full = allocated();
  return std::max(most, when_full + encoder->take().bytes.size()) - before;
}

TEST(Thrift, WritesTheCompactProtocol) {
  ByteBuffer out;
  ThriftStruct::write(out, [](ThriftStruct& fields) {
    fields.i32(1, -2);
    fields.structure(3, [](ThriftStruct& inner) { inner.boolean(2, false); });
    fields.i64(4, 64);
    fields.list(5, ThriftType::binary, 1);
    fields.binary_item("x");
  });
  EXPECT_EQ(out.view(), "\x15\x03\x2C\x22\x00\x16\x80\x01\x19\x18\x01x\x00"sv);
}

TEST(RunLength, PacksWhatLiesBetweenRuns) {
  std::vector<std::uint32_t> numbers{0, 1, 2, 3, 4, 5, 6, 7};
  numbers.insert(numbers.end(), 100, 5);
  numbers.push_back(1);
  EXPECT_EQ(runs_of(numbers, 3), "\x03\x88\xC6\xFA\xC8\x01\x05\x03\x01\x00\x00"sv);
  EXPECT_EQ(runs_of(std::vector<std::uint32_t>(16, 0x102), 9), "\x20\x02\x01");
}

TEST(ColumnExtremes, OfLongTextAreShortBounds) {
  const std::string start(60, 'a');
  EXPECT_TRUE(extremes_of(start + "bcde").greatest().is_exact);
  EXPECT_FALSE(extremes_of(start + "bcdef").least().is_exact);
  EXPECT_EQ(extremes_of(start + "bcdef").least().bytes, start + "bcde");
  EXPECT_EQ(extremes_of(start + "bcdef").greatest().bytes, start + "bcdf");
  EXPECT_EQ(extremes_of(start + "bcdé").least().bytes, start + "bcd");
  EXPECT_EQ(extremes_of(start + "bcdé").greatest().bytes, start + "bce");
  EXPECT_EQ(extremes_of(start + "bcd\x7Fz").greatest().bytes, start + "bcd\u0080");
  EXPECT_EQ(extremes_of(start + "b\uD7FFz").greatest().bytes, start + "c");
  std::string last_characters;
  for (int i = 0; i < 20; ++i) last_characters += "\U0010FFFF";
  EXPECT_FALSE(extremes_of(last_characters).greatest().is_known);
}

TEST(RowEncoder, OfParquetKeepsToItsMemory) {
  constexpr std::size_t limit = 48 << 20;
  EXPECT_LT(memory_for_row_group(2000, 1 << 20), limit);
  EXPECT_LT(memory_for_row_group(2000, 90), limit);
  EXPECT_LT(memory_for_row_group(100, 2000), limit);
  EXPECT_LT(memory_for_row_group(4, 1 << 20), limit);
}

}  // namespace
}  // namespace statsreduce
