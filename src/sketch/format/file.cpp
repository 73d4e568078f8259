#include "sketch/format/file.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "sketch/format/format_1.hpp"
#include "sketch/format/stratum_sections.hpp"

namespace statsreduce {
namespace {

using StratumList = std::map<SampleRules, StratumEntry>;

[[noreturn]] void refuse_newer(const std::string& name, std::string_view what) {
  fail(Fault::input, "{}: this sketch has {}; use a newer statsreduce", name, what);
}

void check_known(const std::string& name, const std::vector<SectionEntry>& directory) {
  for (const SectionEntry& entry : directory) {
    const auto known = kSectionVersions.find(kind_of_section(entry.name));
    if (known == kSectionVersions.end()) {
      if (entry.essential)
        refuse_newer(name, fmt::format("a section {}, which this program does not know", quote(entry.name)));
    } else if (entry.version != known->second) {
      refuse_newer(name, fmt::format("version {} of the section {}, and this program reads {}", entry.version,
                                     quote(entry.name), known->second));
    }
  }
}

SketchData read_sections(std::shared_ptr<const StoredBytes> bytes, const std::string& name, Soundness::Of of) {
  SectionReader sections(std::move(bytes));
  check_known(name, sections.directory());
  SketchData sketch;
  StratumList strata;
  sections.read("options", sketch.options, sketch.joins_dropped_text);
  sections.read("outline", static_cast<Outline&>(sketch), sketch.within_records);
  sections.read("strata", strata);
  const auto file = std::make_shared<const StoredSections>(StoredSections{name, std::move(sections), {sketch, of}});
  for (auto& [rules, entry] : strata) {
    if (rules.draws != SampleRules::current().draws) refuse_newer(name, "a sample that was drawn in another way");
    sketch.strata.emplace(rules, read_stratum(file, std::move(entry), sketch.strata.size(), sketch.options.seed));
  }
  sketch.nodes = read_later(file, [](const StoredSections& open) {
    NodeSample nodes;
    open.sections.read("nodes", nodes);
    open.soundness.check(nodes);
    return nodes;
  });
  sketch.distinct = read_later(file, [](const StoredSections& open) {
    DistinctSample distinct;
    open.sections.read("distinct", distinct);
    return distinct;
  });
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

void write_sections(const SketchData& sketch, const std::function<void(std::string_view)>& write, unsigned threads,
                    Spare spare) {
  sketch.load_samples();  // so that damage shows before the first byte goes out
  SectionWriter file(write, threads);
  file.add(section("options"), sketch.options, sketch.joins_dropped_text);
  file.add(section("outline"), static_cast<const Outline&>(sketch), sketch.within_records);
  StratumList strata;
  for (const auto& [rules, stratum] : sketch.strata)
    strata.emplace(rules, write_stratum(file, stratum, strata.size(), {sketch, sketch.options.seed, threads, spare}));
  file.add(section("strata"), strata);
  file.add_bytes(section("nodes"), to_portable(*sketch.nodes), Effort::least);
  file.add(section("distinct"), *sketch.distinct);
  file.finish();
}

}  // namespace

void write_sketch(const SketchData& sketch, const std::function<void(std::string_view)>& write, unsigned threads) {
  write_sections(sketch, write, threads, Spare::lengths);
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
    write_sections(
        Boxed<SketchData>::unbox(part), [&](std::string_view bytes) { file.write(bytes); }, 1, Spare::all);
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
