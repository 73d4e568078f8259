#include "sketch/format/file.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "sketch/format/format_1.hpp"
#include "sketch/format/sections.hpp"
#include "sketch/format/soundness.hpp"

namespace statsreduce {
namespace {

/// The version of each kind of section that we write. To change what one holds, raise its version, and read the older
/// one in `read_sections`.
const std::map<std::string, std::uint32_t, std::less<>> kSectionVersions{
    {"options", 1}, {"outline", 1}, {"strata", 1}, {"records", 1}, {"nodes", 1}};

/// `records` of `records/0`.
std::string_view kind_of(std::string_view section) { return section.substr(0, section.find('/')); }

SectionEntry section(const std::string& name) { return {name, kSectionVersions.find(kind_of(name))->second}; }

std::string records_section(std::size_t stratum) { return fmt::format("records/{}", stratum); }

using StratumList = std::map<SampleRules, Stratum::Extent>;

[[noreturn]] void refuse_newer(const std::string& name, std::string_view what) {
  fail(Fault::input, "{}: this sketch has {}; use a newer statsreduce", name, what);
}

template <class Work>
auto naming_damage(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const ReadError& error) {
    fail(Fault::input, "{}: the sketch is damaged: {}", name, error.what());
  } catch (const MalformedArchive& error) {
    fail(Fault::input, "{}: the sketch is damaged: {}", name, error.what());
  }
}

void check_known(const std::string& name, const std::vector<SectionEntry>& directory) {
  for (const SectionEntry& entry : directory) {
    const auto known = kSectionVersions.find(kind_of(entry.name));
    if (known == kSectionVersions.end()) {
      if (entry.essential)
        refuse_newer(name, fmt::format("a section {}, which this program does not know", quote(entry.name)));
    } else if (entry.version != known->second) {
      refuse_newer(name, fmt::format("version {} of the section {}, and this program reads {}", entry.version,
                                     quote(entry.name), known->second));
    }
  }
}

/// A sample that is read from its section when first used, and then checked.
template <class Sample, class Check>
Lazy<Sample> lazy_section(const std::shared_ptr<const SectionReader>& file, const std::string& name,
                          const std::string& section, Check check) {
  return Lazy<Sample>::from([=] {
    return naming_damage(name, [&] {
      Sample sample;
      file->read(section, sample);
      check(sample);
      return sample;
    });
  });
}

SketchData read_sections(std::shared_ptr<const StoredBytes> bytes, const std::string& name, Soundness::Of of) {
  const auto file = std::make_shared<const SectionReader>(std::move(bytes));
  check_known(name, file->directory());
  SketchData sketch;
  StratumList strata;
  file->read("options", sketch.options, sketch.joins_dropped_text);
  file->read("outline", static_cast<Outline&>(sketch));
  file->read("strata", strata);
  const auto soundness = std::make_shared<const Soundness>(sketch, of);
  for (const auto& [rules, extent] : strata) {
    if (rules.draws != SampleRules::current().draws) refuse_newer(name, "a sample that was drawn in another way");
    const auto check = [soundness, listed = extent](const RecordSample& sample) { soundness->check(sample, listed); };
    const std::string records = records_section(sketch.strata.size());
    sketch.strata[rules] = {extent, lazy_section<RecordSample>(file, name, records, check)};
  }
  const auto check = [soundness](const NodeSample& sample) { soundness->check(sample); };
  sketch.nodes = lazy_section<NodeSample>(file, name, "nodes", check);
  return sketch;
}

SketchData read_any_format(const std::shared_ptr<const StoredBytes>& bytes, const std::string& name, Soundness::Of of) {
  return naming_damage(name, [&] {
    const int version = bytes->format_version();
    if (version == kFormatVersion) return read_sections(bytes, name, of);
    const std::string body = bytes->checked_body();
    if (version == 1) return read_format_1(decompress_frames(body));
    refuse_newer(name, fmt::format("format version {}, and this program reads 1 to {}", version, kFormatVersion));
  });
}

bool is_intact(const std::string& path) {
  try {
    return std::filesystem::exists(path) && !StoredBytes::of_file(path)->checked_body().empty();
  } catch (const ReadError&) {
    return false;
  }
}

}  // namespace

void write_sketch(const SketchData& sketch, const std::function<void(std::string_view)>& write, unsigned threads) {
  sketch.load_samples();  // so that damage shows before the first byte goes out
  StratumList strata;
  for (const auto& [rules, stratum] : sketch.strata) strata[rules] = stratum.extent;
  SectionWriter file(write, threads);
  file.add(section("options"), sketch.options, sketch.joins_dropped_text);
  file.add(section("outline"), static_cast<const Outline&>(sketch));
  file.add(section("strata"), strata);
  std::size_t number = 0;
  for (const auto& [rules, stratum] : sketch.strata) {
    invariant(stratum.extent == Stratum::Extent::of(*stratum.sample), "a stratum is measured after each change");
    file.add(section(records_section(number++)), *stratum.sample);
  }
  file.add(section("nodes"), *sketch.nodes);
  file.finish();
}

bool is_sketch_file(const std::string& path) { return starts_as_sketch(read_file(path, 0, 4)); }

SketchData read_sketch(const std::string& path) {
  return read_any_format(StoredBytes::of_file(path), path, Soundness::Of::whole);
}

SketchData sketch_from_bytes(std::string bytes) {
  return read_any_format(StoredBytes::in_memory(std::move(bytes)), "memory", Soundness::Of::whole);
}

PartFormat sketch_part_format(const SketchOptions& options) {
  const auto write = [](const AnyResult& part, OutputFile& file) {
    write_sketch(Boxed<SketchData>::unbox(part), [&](std::string_view bytes) { file.write(bytes); });
  };
  const auto read = [](const std::string& path) {
    SketchData part = read_any_format(StoredBytes::of_file(path), path, Soundness::Of::part);
    part.load_samples();  // or a long run would hold a file open for each part
    return box(std::move(part));
  };
  const std::string made_by =
      to_portable(kFormatVersion, kSectionVersions, SampleRules::current(), StoredOptions{options});
  return {hash_text(made_by), write, is_intact, read};
}

}  // namespace statsreduce
