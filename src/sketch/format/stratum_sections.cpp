#include "sketch/format/stratum_sections.hpp"

#include "sketch/model/transpose.hpp"

namespace statsreduce {
namespace {

using OpenFile = std::shared_ptr<const StoredSections>;

struct SectionNames {
  std::size_t stratum;

  [[nodiscard]] std::string features() const { return fmt::format("features/{}", stratum); }
  [[nodiscard]] std::string contexts() const { return fmt::format("contexts/{}", stratum); }
  [[nodiscard]] std::string dictionaries() const { return fmt::format("dictionary/{}", stratum); }
  [[nodiscard]] std::string entries(Level level) const {
    return fmt::format("entries/{}/{}", stratum, kLevelNames[level]);
  }
  [[nodiscard]] std::string units(Level level, std::size_t block) const {
    return fmt::format("units/{}/{}/{}", stratum, kLevelNames[level], block);
  }
  [[nodiscard]] std::string columns(Level level, std::size_t block) const {
    return fmt::format("column/{}/{}/{}", stratum, kLevelNames[level], block);
  }
};

StratumEntry::ColumnIds write_columns(SectionWriter& file, const std::string& prefix, const Columns& columns,
                                      Effort effort) {
  StratumEntry::ColumnIds ids;
  for (const auto& [id, column] : columns) {
    ids.push_back(id);
    file.add_bytes(section(fmt::format("{}/{}", prefix, id)), std::string(columns.bytes(id)), effort);
  }
  return ids;
}

Columns read_columns(const OpenFile& file, const std::string& prefix, const StratumEntry::ColumnIds& ids) {
  Columns columns;
  for (const ColumnId id : ids) {
    columns.emplace(id, read_later(file, [prefix, id](const StoredSections& open) {
                      return open.sections.bytes_of(fmt::format("{}/{}", prefix, id), kScanPadding);
                    }));
  }
  return columns;
}

Lazy<Features> read_features(const OpenFile& file, SectionNames names) {
  return read_later(file, [names](const StoredSections& open) {
    Features features;
    open.sections.read(names.features(), features);
    if (!features.is_sound()) throw ReadError("a feature is of no known kind");
    return features.without_entries();
  });
}

Contexts read_contexts(const StoredSections& file, SectionNames names) {
  Contexts contexts;
  file.sections.read(names.contexts(), contexts);
  check_rooted(contexts);
  return contexts;
}

}  // namespace

StratumEntry write_stratum(SectionWriter& file, const Stratum& stratum, std::size_t number,
                           const TableSettings& settings) {
  const SectionNames names{number};
  StratumEntry entry;
  file.add(section(names.features()), stratum.features().without_entries());
  file.add(section(names.contexts()), stratum.contexts());
  for (const Level level : kLevels) {
    entry.extents[level] = stratum.extent(level);
    const std::shared_ptr<const Vocabulary> vocabulary =
        stratum.for_each_block(level, settings, [&](const Block& block) {
          const std::size_t place = entry.blocks[level].size();
          file.add(section(names.units(level, place)), *block.units);
          const Effort effort = level == Level::whole ? Effort::least : Effort::fair;
          entry.blocks[level].push_back(write_columns(file, names.columns(level, place), block.columns, effort));
        });
    if (level == Level::facts) {
      entry.names = vocabulary->names;
      entry.dictionaries = write_columns(file, names.dictionaries(), vocabulary->dictionaries, Effort::fair);
    }
    file.add_bytes(section(names.entries(level)), entries_of(stratum.sample(), level, settings.seed), Effort::fair);
  }
  return entry;
}

Stratum read_stratum(const OpenFile& file, StratumEntry entry, std::size_t number, std::uint64_t seed) {
  const SectionNames names{number};
  if (entry.names.size() > kMostNames) throw ReadError("it has too many names");
  const auto contexts = std::make_shared<const Lazy<Contexts>>(
      read_later(file, [names](const StoredSections& open) { return read_contexts(open, names); }));
  const auto vocabulary = std::make_shared<const Vocabulary>(
      Vocabulary{std::move(entry.names), read_columns(file, names.dictionaries(), entry.dictionaries)});
  ByLevel<std::shared_ptr<const SampleTable>> tables;
  for (const Level level : kLevels) {
    SampleTable table{level == Level::whole ? nullptr : vocabulary, {}};
    for (const StratumEntry::ColumnIds& columns : entry.blocks[level]) {
      const std::size_t block = table.blocks.size();
      const auto read_units = [=, extent = entry.extents[level]](const StoredSections& open) {
        UnitList units;
        open.sections.read(names.units(level, block), units);
        open.soundness.check(units, **contexts, extent);
        return units;
      };
      table.blocks.push_back({read_later(file, read_units), read_columns(file, names.columns(level, block), columns)});
    }
    tables[level] = std::make_shared<const SampleTable>(std::move(table));
  }
  const auto read_sample = [=](const StoredSections& open) {
    RecordSample sample(std::move(*read_features(file, names)));
    sample.contexts() = **contexts;
    for (const Level level : kLevels) {
      restore_units(*tables[level], level, sample);
      restore_entries(open.sections.bytes_of(names.entries(level)), level, seed, sample);
    }
    sample.put_in_order();
    return sample;
  };
  return Stratum({entry.extents, read_features(file, names), contexts, tables, read_later(file, read_sample)});
}

}  // namespace statsreduce
