#include "rows/parquet_column.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <type_traits>
#include <vector>

#include "rows/cell_values.hpp"
#include "rows/parquet_extremes.hpp"
#include "rows/parquet_levels.hpp"
#include "rows/parquet_values.hpp"
#include "rows/run_length.hpp"

namespace statsreduce {
namespace {

/// A reader holds a dictionary whole, and we look values up in it at random, so it should fit a cache.
constexpr std::size_t kLargestDictionary = 2 << 20;

/// Starts with a dictionary. If that grows too large, or holds most values only once, later pages are plain.
template <auto read>
class ColumnOf final : public ParquetColumn {
 public:
  ColumnOf(std::size_t page_bytes, PageMaker& maker) : page_bytes_(page_bytes), maker_(maker) {
    if (!kIsBoolean) dictionary_.emplace();
  }

  void add(const ColumnView& column, std::size_t rows) override {
    for (std::size_t row = 0; row < rows;) {
      // In a wide table most cells are empty, so they are taken many at a time.
      const std::size_t empty_rows = column.empty_rows(row, std::min(rows, row + kSmallestPage));
      if (empty_rows > 0) {
        levels_.add_empty_rows(column.type().is_list, empty_rows);
        row += empty_rows;
      } else {
        add_row(column, row);
        ++row;
      }
      // Only here, since a page must end with a row.
      if (levels_.entries() + values_.size() >= page_bytes_ || drops_dictionary_) [[unlikely]]
        end_page();
    }
  }

  [[nodiscard]] Sizes sizes() const override {
    const std::size_t dictionary = dictionary_ ? dictionary_->memory() : 0;
    return {levels_.memory() + values_.capacity() + dictionary, facts_.stored_size, facts_.raw_size};
  }

  void close() override {
    if (levels_.entries() > 0) end_page();
    if (dictionary_) end_dictionary();
    levels_ = {};
    values_ = {};
  }

  ColumnFacts write_to(std::string& row_group) const override {
    ColumnFacts facts = facts_;
    facts.offset = row_group.size();
    facts.dictionary_size = dictionary_page_.size();
    if (facts.values > 0) {
      facts.least = extremes_.least();
      facts.greatest = extremes_.greatest();
    }
    row_group += dictionary_page_;
    for (const std::string& page : data_pages_) row_group += page;
    return facts;
  }

 private:
  using Value = typename decltype(read(""))::value_type;
  static constexpr bool kIsBoolean = std::is_same_v<Value, bool>;

  void add_row(const ColumnView& column, std::size_t row) {
    const Slice items = column.items(row);
    for (std::uint32_t item = items.begin; item < items.end; ++item) {
      const bool has_value = add_item(column, row, item);
      if (column.type().is_list) {
        levels_.add_list_item(item == items.begin, has_value);
      } else {
        levels_.add_scalar(has_value);
      }
    }
  }

  /// Whether the item has a value.
  [[gnu::always_inline]] bool add_item(const ColumnView& column, std::size_t row, std::uint32_t item) {
    const std::optional<Value> value = column.value<read>(row, item);
    if (!value) return false;
    ++facts_.values;
    if (dictionary_) {
      add_index(*value);
    } else {
      extremes_.add(*value);
      append_plain(*value, values_);
    }
    return true;
  }

  void add_index(Value value) {
    const std::uint32_t known = dictionary_->size();
    const std::uint32_t index = dictionary_->index_of(value);
    values_.append_number(index);
    if (index < known) return;
    extremes_.add(value);
    const std::size_t memory = dictionary_->memory();
    const bool repeats_little = std::uint64_t{known} * 4 > facts_.values * 3;
    if (memory > kLargestDictionary || (memory > page_bytes_ && repeats_little)) drops_dictionary_ = true;
  }

  void end_page() {
    const std::size_t entries = levels_.entries();
    ByteBuffer& body = maker_.new_body();
    levels_.move_to(body);
    // A page of only nulls is plain, so that a column without values needs no dictionary.
    const bool has_indices = dictionary_ && values_.size() > 0;
    if (has_indices) {
      const auto width = static_cast<std::uint8_t>(std::bit_width((dictionary_->size() - 1) | 1));
      body.append_number(width);
      append_runs(values_.numbers<std::uint32_t>(), width, body);
    } else if (kIsBoolean) {
      append_bit_packed(values_.numbers<std::uint8_t>(), 1, body);
    } else {
      body.append(values_.view());
    }
    values_.clear();
    facts_.entries += entries;
    const ParquetEncoding encoding = has_indices ? ParquetEncoding::dictionary : ParquetEncoding::plain;
    data_pages_.push_back(counted(maker_.data_page(body.view(), entries, encoding)));
    if (drops_dictionary_) end_dictionary();
  }

  void end_dictionary() {
    if (dictionary_->size() > 0)
      dictionary_page_ = counted(maker_.dictionary_page(dictionary_->page(), dictionary_->size()));
    dictionary_.reset();
    drops_dictionary_ = false;
  }

  std::string counted(Page page) {
    facts_.stored_size += page.stored.size();
    facts_.raw_size += page.raw_size;
    return std::move(page.stored);
  }

  std::size_t page_bytes_;
  PageMaker& maker_;

  Levels levels_;
  ByteBuffer values_;  ///< Those of the open page: indices while there is a dictionary, and else plain.
  std::optional<Dictionary<Value>> dictionary_;
  bool drops_dictionary_ = false;  ///< At the end of this row.

  ColumnExtremes<Value> extremes_;
  ColumnFacts facts_;
  std::string dictionary_page_;
  std::vector<std::string> data_pages_;
};

}  // namespace

std::unique_ptr<ParquetColumn> make_parquet_column(CellType type, std::size_t page_bytes, PageMaker& pages) {
  switch (type) {
    case CellType::integer: return std::make_unique<ColumnOf<read_integer_cell>>(page_bytes, pages);
    case CellType::real: return std::make_unique<ColumnOf<read_real_cell>>(page_bytes, pages);
    case CellType::boolean: return std::make_unique<ColumnOf<read_boolean_cell>>(page_bytes, pages);
    case CellType::date: return std::make_unique<ColumnOf<read_date_cell>>(page_bytes, pages);
    case CellType::timestamp: return std::make_unique<ColumnOf<read_timestamp_cell>>(page_bytes, pages);
    case CellType::text: break;
  }
  return std::make_unique<ColumnOf<read_text_cell>>(page_bytes, pages);
}

}  // namespace statsreduce
