#include "cli/sources.hpp"

#include <re2/re2.h>

#include <cmath>

#include "base/clock.hpp"
#include "base/fail.hpp"
#include "cli/progress.hpp"
#include "cluster/gather.hpp"
#include "output/dry_run.hpp"
#include "output/notes.hpp"
#include "query/streamed_units.hpp"
#include "sketch/file.hpp"
#include "sketch/scrub.hpp"

namespace statsreduce {

std::uint64_t parse_size(std::string_view option, const std::string& word) {
  double number = 0;
  std::string unit;
  if (RE2::FullMatch(ascii_lower(word), R"((\d+\.?\d*) ?([kmgt]?)(?:i?b)?)", &number, &unit)) {
    number *= unit.empty() ? 1 : std::pow(1024.0, static_cast<double>(std::string_view("kmgt").find(unit) + 1));
    if (number >= 1024 && number <= 0x1p40) return static_cast<std::uint64_t>(number);
  }
  fail(Fault::usage, "{} takes a size from 1K to 1T, such as 500K or 32M, not {}", option, quote(word));
}

void Sources::declare(Options& options, Kind kind) {
  options.group = "Input";
  options.list("SOURCE", "",
               kind == xml_only ? "XML: files, folders, archives or - (plain or compressed)"
                                : "XML (files, folders, archives or -, plain or compressed) or stored sketches",
               collection.sources);
  options.text("--files-from", "FILE", "Read the names of more sources from FILE, one a line", list_);
  options.text("--topology", "FILE", "The sites and their shards (YAML), or Slurm's topology.conf",
               collection.topology);
  options.list("--local", "GLOB", "Shards on each host's own disk; {rank} stands for the rank", collection.local);
  options.text("--dtd", "FILE", "Use this DTD in place of the one that a DOCTYPE names", collection.read.dtd);
  options.flag("--strict", "Pass every byte through Expat, and refuse any flaw", collection.read.strict);
  options.whole("--threads", "N", "Threads for each rank (default: its CPUs)", 1, 4096,
                [this](std::uint64_t n) { collection.read.threads = static_cast<unsigned>(n); });
  options.flag("--keep-going", "Leave out an input that cannot be read, and say so in every answer", keep_going_);
  options.flag("--dry-run", "Print who would read what, and read nothing", dry_run_);
  options.group = "Sketch";
  options.whole("--seed", "N", "Seed of the sample (default 1)", 0, UINT64_MAX,
                [this](std::uint64_t n) { choices_.emplace_back([n](SketchOptions& o) { o.seed = n; }); });
  options.each("--record", "NAME", "The element to keep or drop whole (default: found by size)",
               [this](const std::string& name) {
                 if (name_end(name, 0) != name.size())
                   fail(Fault::usage, "--record takes an element's name, such as order, not {}", quote(name));
                 choices_.emplace_back([name](SketchOptions& o) { o.record = name; });
               });
  if (kind == xml_or_sketches) declare_sampling(options);
}

void Sources::declare_sampling(Options& options) {
  options.each("--size", "BYTES", "XML to keep in the sample (default 32M)", [this](const std::string& word) {
    choices_.emplace_back([size = parse_size("--size", word)](SketchOptions& o) { o.size = size; });
  });
  options.whole("--nodes", "N", fmt::format("Nodes in the node sample (default {})", SketchOptions().nodes), 0,
                10'000'000, [this](std::uint64_t n) {
                  choices_.emplace_back([n](SketchOptions& o) { o.nodes = static_cast<std::uint32_t>(n); });
                });
  if (!radius_is_for_analysis) {
    options.whole("-k", "K", "Radius of a sampled node's neighbourhood (default 4)", 0, 4, [this](std::uint64_t k) {
      choices_.emplace_back([k](SketchOptions& o) { o.depth = static_cast<std::uint32_t>(k); });
    });
  }
  options.list("--drop", "PATH", "Keep only the lengths of this field, or of all in this element", drop_);
  options.text("--save", "FILE", "Store the sketch", save);
  options.text("--checkpoint", "DIR", "Store finished work here, and resume from it", checkpoint_);
  options.number("--checkpoint-every", "SECONDS",
                 fmt::format("How often (default {}); SIGUSR1 asks at once", checkpoint_seconds_), 0, 1e9,
                 [this](double s) { checkpoint_seconds_ = s; });
}

bool Sources::prepare(Transport& transport) {
  transport_ = &transport;
  if (!list_.empty()) {
    std::vector<std::string> listed;
    agree(transport, [&] { listed = transport.rank() == 0 ? read_name_list(list_) : listed; });
    listed = gather_items(transport, std::move(listed));
    collection.sources.insert(collection.sources.end(), listed.begin(), listed.end());
  }
  collection.choose_options = [this](SketchOptions& options) {
    for (const auto& choose : choices_) choose(options);
    if (!drop_.empty()) options.drop = drop_;
  };
  Job& job = gathering_.emplace(collection, transport).job;
  job.keep_going = keep_going_;
  job.checkpoint = checkpoint_;
  job.checkpoint_seconds = checkpoint_seconds_;
  job.progress = &process_progress();
  if (dry_run_) {
    if (transport.rank() == 0) print(describe_plan(job, gathering_->roster));
    return false;
  }
  agree(transport, [&] { open_output(save, OutputKind::sketch, saved_); });
  return true;
}

void Sources::open_output(const std::string& output, OutputKind kind, std::optional<OutputFile>& file) const {
  if (transport_->rank() != 0 || output.empty()) return;
  check_output(output, kind, *gathering_);
  file.emplace(output);
}

std::optional<Partial> Sources::reporting(const std::function<JobResult()>& work) {
  const bool speaks = transport_->rank() == 0;
  const auto start = Clock::now();
  std::optional<ProgressDisplay> display;
  if (speaks && !console_.quiet && gathering_->has_xml()) display.emplace(process_progress(), transport_->size());
  JobResult done = work();
  display.reset();
  if (!speaks) return std::nullopt;
  const SketchData& sketch = done.result.sketch;
  for (const std::string& why : sketch.left_out) Console::warn("Left out: " + why);
  if (sketch.shards.empty()) {
    fail(Fault::input, "there is no XML to read: {} passed over as hidden or not XML, {} left out{}",
         count_of(sketch.passed_over, "file"), sketch.left_out.size(),
         sketch.unread.count > 0 ? ". " + sketch.unread.note() : "");
  }
  if (gathering_->has_xml()) {
    for (const std::string& field : unmatched_drops(sketch))
      Console::warn(
          fmt::format("--drop {} matches nothing, so it dropped nothing; `describe` shows the paths.", field));
    for (const std::string& note : reading_notes(sketch)) console_.note(note);
    console_.note(closing_summary(done, seconds_since(start), transport_->size()));
  }
  return std::move(done.result);
}

/// A site is read without its parent, so its checkpoint would hold what is dropped only for where its leaf stands.
void Sources::check_that_checkpoints_can_drop() {
  const SketchOptions& options = gathering_->job.reading.sketch;
  if (checkpoint_.empty() || options.drop.empty() || !gathering_->has_xml()) return;
  const DropRule rule(options.drop, options.size);
  for (const auto& [input, leaf] : gathering_->find_leaves(make_leaf_finder).leaves) {
    const auto named = std::ranges::find_if(leaf.path, [&](const std::string& name) { return rule.mentions(name); });
    if (named == leaf.path.end()) continue;
    throw AgreedError(Fault::usage,
                      fmt::format("--drop names <{}>, which includes another site's file, and --checkpoint would store "
                                  "that file's text. Name what to drop within that file, or leave out --checkpoint",
                                  printable(*named)));
  }
}

std::optional<SketchData> Sources::sketch() {
  check_that_checkpoints_can_drop();
  std::optional<Partial> result = reporting([&] { return gathering_->sketch(); });
  return result ? std::optional(std::move(result->sketch)) : std::nullopt;
}

RunPass Sources::with_messages() {
  return [this](Gathering& source, MakeReader make_reader) {
    return reporting([&] { return source.pass(std::move(make_reader)); });
  };
}

RunPass Sources::in_place_of_sketch() {
  if (!save.empty() || !checkpoint_.empty())
    throw AgreedError(Fault::usage, "--save and --checkpoint store a sketch, and this pass makes none");
  if (!drop_.empty() && transport_->rank() == 0) Console::warn("--drop has no effect, as this pass keeps no records.");
  return with_messages();
}

void Sources::store(const SketchData& sketch) {
  if (saved_) write_sketch(sketch, *saved_, gathering_->roster.ranks.front().threads);
}

std::string Sources::as_arguments() const {
  if (!save.empty()) return shell_word(save);
  std::string words;
  const auto add = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) words += fmt::format(" {}{}", option, shell_word(value));
  };
  add("--topology ", collection.topology);
  add("--files-from ", list_);
  for (const std::string& pattern : collection.local) add("--local ", pattern);
  if (collection.sources.size() > 8 && list_.empty()) words += " FILES";
  for (const std::string& source : collection.sources)
    add("", collection.sources.size() > 8 || !list_.empty() ? "" : source);
  add("--dtd ", collection.read.dtd);
  return words.substr(1);
}

}  // namespace statsreduce
