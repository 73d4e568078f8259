#include "sketch/model/transpose.hpp"

#include <numeric>

#include "base/invariant.hpp"
#include "base/parallel.hpp"
#include "sketch/model/column_maker.hpp"

namespace statsreduce {
namespace {

double draw_of(const KeptUnit& unit, std::uint64_t seed) {
  return to_unit_interval(unit_bits(seed, unit.shard, unit.offset));
}

/// A weight has at most 40 bits, so rounding undoes the error of dividing and multiplying by the draw.
double weight_of(double priority, double draw) {
  constexpr std::uint64_t noise = 1 << 12;
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(priority * draw) + noise / 2) & ~(noise - 1));
}

std::vector<double> draws_of(std::span<const KeptUnit> units, std::uint64_t seed) {
  std::vector<double> draws(units.size());
  std::ranges::transform(units, draws.begin(), [&](const KeptUnit& unit) { return draw_of(unit, seed); });
  return draws;
}

/// Each unit's chance of having been kept: min(1, max over features of weight/threshold). A feature that discarded a
/// unit gives it less than its draw, and one that kept it more; so those that kept it suffice.
std::vector<double> probabilities_of(const RecordSample& sample, Level level, std::uint64_t seed) {
  const std::vector<double> draws = draws_of(sample.kept(level).units(), seed);
  std::vector<double> odds(draws.size());
  sample.features().for_each([&](const Feature& feature) {
    const double threshold = feature.kept[level].threshold();
    for (const auto& entry : feature.kept[level].entries()) {
      const double weight = weight_of(entry.priority, draws[entry.item]);
      odds[entry.item] = std::max(odds[entry.item], weight >= threshold ? 1 : weight / threshold);
    }
  });
  invariant(std::ranges::find(odds, 0) == odds.end(), "each kept unit is kept by some feature");
  return odds;
}

/// The units of one block, and their bytes.
struct BlockRange {
  std::size_t first = 0, end = 0;
  std::size_t first_byte = 0, bytes = 0;
};

/// By costs, which unlike the lengths of rows do not depend on how the sample was merged.
std::vector<BlockRange> block_ranges(std::span<const KeptUnit> units) {
  std::vector<BlockRange> ranges;
  std::uint64_t cost = 0;
  std::size_t byte = 0;
  for (std::size_t i = 0; i < units.size(); byte += units[i++].length) {
    if (i == 0 || cost >= kBlockBytes) {
      ranges.push_back({i, i, byte, 0});
      cost = 0;
    }
    cost += std::max<std::uint64_t>(units[i].cost, sizeof(KeptUnit));
    ++ranges.back().end;
    ranges.back().bytes += units[i].length;
  }
  return ranges;
}

/// For each of the level's units, its place in the table.
std::vector<std::uint32_t> places_in_table(const RecordSample& sample, Level level) {
  const std::span<const KeptUnit> units = sample.kept(level).units();
  std::vector<std::uint32_t> places(units.size());
  std::iota(places.begin(), places.end(), 0);
  if (level != Level::whole || !sample.has_copy()) return places;
  std::uint32_t place = 0;
  std::size_t next = 0;
  sample.copy().for_each([&](const KeptUnit& unit, std::string_view /*xml*/) {
    if (next < units.size() && units[next].place() == unit.place()) places[next++] = place;
    ++place;
  });
  invariant(next == units.size(), "the copy has every kept unit");
  return places;
}

void make_blocks_of_copy(const InputCopy& copy, const std::function<void(Block&&)>& take) {
  UnitList units;
  std::string xml;
  const auto end_block = [&] {
    Block block{Lazy(std::exchange(units, {})), {}};
    block.columns.add(kMainColumn, xml);
    take(std::move(block));
    xml.clear();
  };
  copy.for_each([&](const KeptUnit& unit, std::string_view bytes) {
    units.add(unit, 1);
    xml += bytes;
    if (xml.size() >= kBlockBytes) end_block();
  });
  if (units.size() > 0) end_block();
}

/// Makes a row again of what `read_structure` tells.
struct RowRestorer {
  Level level;
  std::vector<ColumnReader> columns{kColumnIds};
  CellBuffer row{};

  void open(NameId name) { row.keep_until(put_name(name, row.end())); }
  void leaf(NameId name) {
    open(name);
    close(name);
  }
  void close(NameId name) {
    const Cell cell = columns[column_of(name)].next();
    char* const out = row.end();
    if (cell.kind == Cell::has_length) return row.keep_until(put_tagged(cell_tag::length, cell.omitted, out));
    char* const value = put_padding(cell.omitted, out);
    row.keep_until(cell.kind == Cell::has_hash ? put_word(cell.word, value)
                                               : put_value(level, cell.text, count_characters(cell.text), value));
  }
};

void restore_rows(const Block& block, const Vocabulary& vocabulary, Level level, RecordSample& sample) {
  RowRestorer restorer{level};
  for (const auto& [id, bytes] : block.columns) {
    if (id != kMainColumn && id < kColumnIds) restorer.columns[id] = {block, vocabulary, id};
  }
  ByteReader structure(block.columns.bytes(kMainColumn));
  std::vector<NameId> open_names;
  block.units->for_each([&](const KeptUnit& unit, double /*probability*/) {
    restorer.row.clear();
    if (!unit.is_in_context()) read_structure(structure, vocabulary.names.size(), open_names, restorer);
    sample.kept(level).add(unit, restorer.row.bytes(), 5 * sample.features().size());
  });
}

}  // namespace

std::shared_ptr<const Vocabulary> make_blocks(const RecordSample& sample, Level level, const TableSettings& settings,
                                              const std::function<void(Block&&)>& take) {
  if (level == Level::whole && sample.has_copy()) {
    make_blocks_of_copy(sample.copy(), take);
    return nullptr;
  }
  const KeptUnits& kept = sample.kept(level);
  const std::vector<double> probabilities = probabilities_of(sample, level, settings.seed);
  const auto maker =
      level == Level::whole ? nullptr : std::make_unique<ColumnMaker>(sample.names(), settings.outline, settings.spare);
  const auto make = [&](const BlockRange& range, Block& block) {
    UnitList& units = *block.units;
    for (std::size_t unit = range.first; unit < range.end; ++unit) units.add(kept.units()[unit], probabilities[unit]);
    const std::string_view bytes = kept.bytes().substr(range.first_byte, range.bytes);
    if (maker) {
      block.columns = maker->make(level, bytes);
    } else {
      block.columns.add(kMainColumn, bytes);
    }
  };
  const std::vector<BlockRange> ranges = block_ranges(kept.units());
  const std::size_t at_once = std::max(settings.threads, 1U);
  for (std::size_t first = 0; first < ranges.size(); first += at_once) {
    std::vector<Block> blocks(std::min(at_once, ranges.size() - first));
    in_parallel(blocks.size(), [&](std::size_t i) { make(ranges[first + i], blocks[i]); });
    for (Block& block : blocks) take(std::move(block));
  }
  return maker ? maker->vocabulary() : nullptr;
}

void restore_units(const SampleTable& table, Level level, RecordSample& sample) {
  if (const std::shared_ptr<const Vocabulary>& vocabulary = table.vocabulary) {
    for (std::size_t name = 0; name < vocabulary->names.size(); ++name) {
      if (sample.name_id(vocabulary->names[name]) != name) ByteReader::refuse("it lists a name twice");
    }
    for (const Block& block : table.blocks) restore_rows(block, *vocabulary, level, sample);
    return;
  }
  for (const Block& block : table.blocks) {
    block.for_each_with_xml([&](const SampledUnit& unit) {
      sample.kept(level).add(unit, unit.bytes, sample.features().size());
      if (sample.has_copy()) sample.copy().add(unit, unit.bytes);
    });
  }
}

// For each feature: the number of its entries, the step from each one's place to the next, and their weights. A weight
// has its bytes reversed, so that the zeros at the end of its mantissa take no room.

std::string entries_of(const RecordSample& sample, Level level, std::uint64_t seed) {
  const std::vector<double> draws = draws_of(sample.kept(level).units(), seed);
  const std::vector<std::uint32_t> places = places_in_table(sample, level);
  std::string bytes;
  sample.features().for_each([&](const Feature& feature) {
    const auto entries = feature.kept[level].entries();
    append_varint(entries.size(), bytes);
    std::uint32_t before = 0;  // a step back wraps
    for (const auto& entry : entries)
      append_varint(places[entry.item] - std::exchange(before, places[entry.item]), bytes);
    if (feature.kind == Feature::uniform) return;
    for (const auto& entry : entries)
      append_varint(__builtin_bswap64(std::bit_cast<std::uint64_t>(weight_of(entry.priority, draws[entry.item]))),
                    bytes);
  });
  return bytes;
}

void restore_entries(std::string_view entries, Level level, std::uint64_t seed, RecordSample& sample) {
  const std::span<const KeptUnit> units = sample.kept(level).units();
  ByteReader bytes(entries);
  std::vector<std::uint32_t> places;
  sample.features().for_each([&](Feature& feature) {
    places.clear();
    std::uint32_t place = 0;
    for (std::uint64_t left = bytes.varint(); left > 0; --left) {
      place += static_cast<std::uint32_t>(bytes.varint());
      if (place >= units.size()) ByteReader::refuse("a feature keeps a record that is not there");
      places.push_back(place);
    }
    for (const std::uint32_t item : places) {
      const double weight =
          feature.kind == Feature::uniform ? 1 : std::bit_cast<double>(__builtin_bswap64(bytes.varint()));
      if (!(weight > 0 && weight < kInfinity)) ByteReader::refuse("a weight is not above 0");
      const std::uint32_t charge = sample.features().charge(level, units[item].cost);
      feature.kept[level].add({weight / draw_of(units[item], seed), charge, item}, UINT64_MAX);
    }
  });
  if (bytes.left() > 0) ByteReader::refuse("it goes on after its end");
}

}  // namespace statsreduce
