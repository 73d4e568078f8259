#include "rows/parquet_levels.hpp"

#include "rows/run_length.hpp"

namespace statsreduce {
namespace {

/// As runs, after their size in bytes.
void move_levels(ByteBuffer& levels, unsigned width, ByteBuffer& page) {
  const std::size_t start = page.size();
  page.append_number(std::uint32_t{0});
  append_runs(levels.numbers<std::uint8_t>(), width, page);
  page.overwrite(start, static_cast<std::uint32_t>(page.size() - start - sizeof(std::uint32_t)));
  levels.clear();
}

}  // namespace

void Levels::move_to(ByteBuffer& page) {
  const bool is_list = repetition_.size() > 0;
  if (is_list) move_levels(repetition_, 1, page);
  move_levels(definition_, is_list ? 2 : 1, page);
}

}  // namespace statsreduce
