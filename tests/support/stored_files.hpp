#pragma once

#include <functional>

#include "profile/description.hpp"
#include "sketch/format/file.hpp"
#include "sketch/format/sections.hpp"
#include "statsreduce/render.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {

/// A stored sketch with right checksums, after `change` has had each section.
inline std::string rewritten(const std::string& stored, const std::function<void(SectionEntry&, std::string&)>& change,
                             const std::vector<SectionEntry>& more = {}) {
  const SectionReader old(StoredBytes::in_memory(stored));
  std::string bytes;
  SectionWriter file([&](std::string_view part) { bytes += part; }, 1);
  for (SectionEntry entry : old.directory()) {
    std::string content = old.bytes_of(entry.name);
    change(entry, content);
    file.add_bytes(entry, std::move(content), Effort::least);
  }
  for (const SectionEntry& entry : more) file.add(entry, std::string("anything"));
  file.finish();
  return bytes;
}

/// Reads every part of a sketch that may hold anything. Returns how many of its uses ended in an `Error`.
inline int use_in_every_way(SketchData& sketch) {
  const auto asks = [&](const Query& query) { return [&sketch, query] { ask(sketch, query); }; };
  const std::vector<std::function<void()>> uses{
      [&] {
        std::ignore = render_description(describe_sketch(sketch, {true, true}), "a.srk", {Format::json});
      },
      asks({.base = "//*",
            .by = {"name()"},
            .aggregates = {{}, {Aggregate::avg, "count(*)"}, {Aggregate::median, "@*"}, {Aggregate::distinct, "@*"}},
            .skip_non_numeric = true}),
      asks({.base = "//*[@*]", .by = {"."}}), asks({.base = "//*", .by = {"@*"}, .from_nodes = true}),
      [&] {
        sketch.append(SketchData(SketchOptions{.size = sketch.options.size / 2,
                                               .seed = sketch.options.seed,
                                               .nodes = sketch.options.nodes,
                                               .depth = std::min(sketch.options.depth, 4U)}));
        bytes_of(sketch);
      }};
  int errors = 0;
  for (const std::function<void()>& use : uses) {
    try {
      use();
    } catch (const Error&) {
      ++errors;
    }
  }
  return errors;
}

}  // namespace statsreduce::test
