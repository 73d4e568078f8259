#include "cli/sources.hpp"

#include <re2/re2.h>

#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace statsreduce {
namespace {

/// `32M`, `1.5G`, `500k`, `2MB` or plain bytes. Units are powers of 1024.
std::uint64_t parse_size(std::string_view option, const std::string& word) {
  double number = 0;
  std::string unit;
  if (RE2::FullMatch(ascii_lower(word), R"((\d+\.?\d*) ?([kmgt]?)(?:i?b)?)", &number, &unit)) {
    number *= unit.empty() ? 1 : std::pow(1024.0, static_cast<double>(std::string_view("kmgt").find(unit) + 1));
    if (number >= 1024 && number <= 0x1p40) return static_cast<std::uint64_t>(number);
  }
  fail(Fault::usage, "{} takes a size from 1K to 1T, such as 500K or 32M, not {}", option, quote(word));
}

}  // namespace

void Sources::declare(Options& options, Kind kind) {
  options.group = "Input";
  options.list("SOURCE", "",
               kind == xml_only ? "XML: files, folders, archives or - (plain or compressed)"
                                : "XML (files, folders, archives or -, plain or compressed) or stored sketches",
               names);
  options.text("--files-from", "FILE", "Read the names of more sources from FILE, one a line", chosen.source_list);
  options.text("--topology", "FILE", "The sites and their shards (YAML), or Slurm's topology.conf", chosen.topology);
  options.list("--local", "GLOB", "Shards on each host's own disk; {rank} stands for the rank", chosen.local);
  options.text("--dtd", "FILE", "Use this DTD in place of the one that a DOCTYPE names", chosen.read.dtd);
  options.flag("--strict", "Pass every byte through Expat, and refuse any flaw", chosen.read.strict);
  options.whole("--threads", "N", "Threads for each rank (default: its CPUs)", {1, 4096}, chosen.read.threads);
  options.flag("--keep-going", "Leave out an input that cannot be read, and say so in every answer", chosen.keep_going);
  options.flag("--dry-run", "Print who would read what, and read nothing", dry_run_);
  if (kind == xml_or_stored) return;
  options.group = "Sketch";
  options.whole("--seed", "N", "Seed of the sample (default 1)", {0, UINT64_MAX}, chosen.sketch.seed);
  options.each("--record", "NAME", "The element to keep or drop whole (default: found by size)",
               [this](const std::string& name) { chosen.sketch.record = name; });
  if (kind == xml_or_sketches) declare_sampling(options);
}

void Sources::declare_sampling(Options& options) {
  SketchChoices& sketch = chosen.sketch;
  options.each("--size", "BYTES", "Size of the sample; input that fits is kept whole (default 32M)",
               [&sketch](const std::string& word) { sketch.size = parse_size("--size", word); });
  options.whole("--nodes", "N", fmt::format("Nodes in the node sample (default {})", SketchOptions().nodes),
                {0, 10'000'000}, sketch.nodes);
  if (!radius_is_for_analysis)
    options.whole("-k", "K", "Radius of a sampled node's neighbourhood (default 4)", {0, 4}, sketch.depth);
  options.each("--drop", "PATH", "Keep only the lengths of this field, or of all in this element",
               [&sketch](const std::string& field) {
                 if (!sketch.drop) sketch.drop.emplace();
                 sketch.drop->push_back(field);
               });
  options.text("--save", "FILE", "Store the sketch", save);
  options.text("--checkpoint", "DIR", "Store finished work here, and resume from it", chosen.checkpoint);
  options.number("--checkpoint-every", "SECONDS",
                 fmt::format("How often (default {}); SIGUSR1 asks at once", chosen.checkpoint_seconds), {0, 1e9},
                 chosen.checkpoint_seconds);
}

bool Sources::open(Transport& transport) {
  chosen.transport = &transport;
  chosen.progress = &process_progress();
  chosen.listener = this;
  collection_.emplace(std::vector<Source>(names.begin(), names.end()), chosen);
  if (dry_run_) {
    if (has_results()) print(collection_->work_plan());
    return false;
  }
  open_output(save, OutputKind::sketch, saved_);
  return true;
}

void Sources::open_output(const std::string& output, OutputKind kind, std::optional<OutputFile>& file) const {
  agree(*chosen.transport, [&] {
    if (!has_results() || output.empty()) return;
    collection_->check_output(output, kind);
    file.emplace(output);
  });
}

void Sources::note(std::string_view text) {
  if (!console_.quiet) said_.emplace(text);
  console_.note(text);
}

void Sources::warn_once(const std::string& text) {
  if (said_.insert(text).second) warn(text);
}

void Sources::on_pass_begin() {
  if (!console_.quiet && shows_progress) display_.emplace(process_progress(), chosen.transport->size());
}

std::optional<Sketch> Sources::sketch(std::span<const NamedQuery> queries) {
  Sketch sketch = collection_->sketch_for(queries);
  if (!has_results()) return std::nullopt;
  if (saved_) {
    sketch.write([this](std::string_view bytes) { saved_->write(bytes); }, collection_->threads());
    saved_->commit();
  }
  return sketch;
}

Collection& Sources::without_sketch() {
  if (!save.empty() || !chosen.checkpoint.empty())
    throw AgreedError(Fault::usage, "--save and --checkpoint store a sketch, and this pass makes none");
  if (chosen.sketch.drop && has_results()) warn("--drop has no effect, as this pass keeps no records.");
  return *collection_;
}

std::string Sources::as_arguments() const {
  if (!save.empty()) return shell_word(save);
  constexpr std::size_t most_names = 8;
  std::string words;
  const auto add = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) words += fmt::format(" {}{}", option, shell_word(value));
  };
  add("--topology ", chosen.topology);
  add("--files-from ", chosen.source_list);
  for (const std::string& pattern : chosen.local) add("--local ", pattern);
  if (names.size() > most_names) {
    words += " FILES";
  } else {
    for (const std::string& name : names) add("", name);
  }
  add("--dtd ", chosen.read.dtd);
  return words.substr(1);
}

}  // namespace statsreduce
