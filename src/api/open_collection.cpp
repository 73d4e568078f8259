#include "api/open_collection.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "cluster/gather.hpp"
#include "outline/xml_pass.hpp"
#include "query/answer/exact.hpp"
#include "sketch/build/builder.hpp"
#include "sketch/format/file.hpp"
#include "sketch/model/scrub.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

bool is_stored_sketch(const Source& source) {
  std::error_code ignored;
  return source.is_path() && !source.name.ends_with(".xml") && std::filesystem::is_regular_file(source.name, ignored) &&
         is_sketch_file(source.name);
}

void refuse_known_shards(const SketchData& stored, const Roster& roster) {
  std::set<std::string_view> known;
  for (const auto& [identity, shard] : stored.shards) known.insert(shard.canonical);
  for (const SiteRoster& site : roster.sites) {
    for (const auto& [input, readers] : site.inputs) {
      if (input.regular && known.contains(input.canonical))
        fail(Fault::usage, "{} is already in the sketch, and would be counted twice", input.path);
    }
  }
}

template <class Test>
bool any_input(const Roster& roster, const Test& test) {
  return std::ranges::any_of(roster.sites, [&](const SiteRoster& site) {
    return std::ranges::any_of(site.inputs, test, &ListedInput::input);
  });
}

}  // namespace

OpenCollection::OpenCollection(std::vector<Source> sources, CollectionOptions given)
    : options(std::move(given)), sources_(std::move(sources)) {
  add_listed_sources();
  agree(transport(), [&] {
    if (transport().size() > 1 && !std::ranges::all_of(sources_, &Source::is_path))
      fail(Fault::usage, "memory and streams can be read only by a process that runs alone");
    if (const std::string record = options.sketch.record.value_or(""); name_end(record, 0) != record.size())
      fail(Fault::usage, "--record takes an element's name, such as order, not {}", quote(record));
    if (!options.topology.empty()) job.topology = read_topology(options.topology);
    if (!options.read.dtd.empty()) std::ignore = read_file(options.read.dtd, 0, 1);
  });
  open_stored_sketches();
  job.settings.rule.record = sketch_options.record;
  job.settings.scan.read = options.read;
  job.policy.keep_going = options.keep_going;
  job.policy.checkpoint_seconds = options.checkpoint_seconds;
  job.checkpoint = options.checkpoint;
  job.progress = options.progress;
  name_shards();
  roster = call_roll(job.topology, options.read.threads, transport());
  agree(transport(), [&] {
    if (!has_xml_ && stored_paths_.empty())
      fail(Fault::usage, "there is nothing to read: name XML files, a folder, a stored sketch or a --topology");
    if (stored_) refuse_known_shards(*stored_, roster);
  });
}

void OpenCollection::add_listed_sources() {
  if (options.source_list.empty()) return;
  std::vector<std::string> names;
  agree(transport(), [&] {
    if (transport().rank() == 0) names = read_name_list(options.source_list);
  });
  broadcast(transport(), names);
  sources_.insert(sources_.end(), names.begin(), names.end());
}

/// Only rank 0 opens them. The others learn which they are, and their options.
void OpenCollection::open_stored_sketches() {
  agree(transport(), [&] {
    for (const Source& source : sources_) {
      if (transport().rank() == 0 && is_stored_sketch(source)) stored_paths_.push_back(source.name);
    }
    load_stored();
  });
  StoredOptions chosen{sketch_options};
  broadcast(transport(), stored_paths_, chosen);
  sketch_options = chosen;
}

void OpenCollection::load_stored() {
  for (const std::string& path : stored_paths_) {
    SketchData next = read_sketch(path);
    if (!stored_) {
      stored_ = std::move(next);
      continue;
    }
    stored_->load_samples();  // damage names its own file
    next.load_samples();
    try {
      stored_->append(std::move(next));
    } catch (const Error& error) {
      fail(error.fault(), "{}: {}", path, error.what());
    }
  }
  sketch_options = options.sketch.applied_to(stored_ ? stored_->options : SketchOptions{});
  // Both check the options, before any XML is read.
  std::ignore = DropRule(sketch_options.drop, sketch_options.size);
  SketchData empty(sketch_options);
  if (!stored_) return;
  check_compatible(stored_->options, sketch_options);
  const bool shrinks = sketch_options.size < stored_->options.size || sketch_options.nodes < stored_->options.nodes;
  if (shrinks) stored_->append(std::move(empty));
  sketch_options = stored_->options;
}

void OpenCollection::name_shards() {
  std::vector<SourcePattern>& root = job.topology.sites.front().shards;
  const std::set<std::string_view> stored(stored_paths_.begin(), stored_paths_.end());
  for (const Source& source : sources_) {
    if (!source.is_path()) {
      root.push_back({.pattern = source.name, .callers = &source});
    } else if (!stored.contains(source.name)) {
      root.push_back({.pattern = source.name});
    }
  }
  for (const std::string& pattern : options.local) root.push_back({.pattern = pattern, .local = true});
  has_xml_ = std::ranges::any_of(job.topology.sites, [](const Site& site) { return !site.shards.empty(); });
}

bool OpenCollection::can_reread() const {
  return !any_input(roster, [](const Input& input) { return !input.can_be_read_again(); });
}

void OpenCollection::refuse_stored_sketches() const {
  if (stored_paths_.empty()) return;
  throw AgreedError(Fault::usage, fmt::format("{} is a stored sketch, but this reads every record and so needs the XML",
                                              stored_paths_.front()));
}

/// A second pass would take what is left of a pipe for all of it.
void OpenCollection::start_reading() {
  if (std::exchange(has_been_read_, true) && !can_reread())
    throw AgreedError(Fault::usage,
                      "a pipe or a stream serves for one pass only, and this collection has had that pass");
}

std::optional<SketchData> OpenCollection::sketch(std::uint64_t size) {
  agree(transport(), [&] {
    if (transport().rank() != 0 || stored_paths_.empty()) return;
    if (!stored_) load_stored();            // an earlier call took it
    if (has_xml_) stored_->load_samples();  // so that damage does not show only after the scan
  });
  if (!has_xml_) return std::exchange(stored_, {});
  SketchOptions chosen = sketch_options;
  chosen.size = size;
  PassOf<SketchData> pass = sketch_pass(chosen);
  if (!job.checkpoint.empty()) {
    check_that_checkpoints_can_drop();
    agree(transport(), [&] {
      std::error_code ignored;
      std::filesystem::create_directories(job.checkpoint, ignored);
      const OutputFile trial(job.checkpoint + "/trial");
    });
    pass.part_format = sketch_part_format(chosen);
  }
  start_reading();
  std::optional<SketchData> sketch = messages().around([&] {
    JobResult<SketchData> done = run_job(job, pass, roster, transport());
    if (done.result && stored_) done.result->append(*std::exchange(stored_, {}));
    return done;
  });
  if (!sketch) return sketch;
  for (const std::string& field : unmatched_drops(*sketch))
    messages().warn(
        fmt::format("--drop {} matches nothing, so it dropped nothing; `describe` shows the paths.", field));
  return sketch;
}

/// A site is read without its parent, so its checkpoint would hold what is dropped only for where it is included.
void OpenCollection::check_that_checkpoints_can_drop() {
  if (sketch_options.drop.empty()) return;
  const DropRule rule(sketch_options.drop, sketch_options.size);
  for (const auto& [input, inclusion] : outline_parents().inclusions) {
    const auto named =
        std::ranges::find_if(inclusion.path, [&](const std::string& name) { return rule.mentions(name); });
    if (named == inclusion.path.end()) continue;
    throw AgreedError(Fault::usage,
                      fmt::format("--drop names <{}>, which includes another site's file, and --checkpoint would store "
                                  "that file's text. Name what to drop within that file, or leave out --checkpoint",
                                  printable(*named)));
  }
}

Outline OpenCollection::outline_parents() {
  if (job.topology.sites.size() == 1) return {};
  if (!can_reread()) {
    throw AgreedError(
        Fault::usage,
        "this run reads some of the topology's shards twice, to find their inclusions, so none can be a pipe");
  }
  Outline parents = run_job(job, inclusion_pass(), roster, transport()).result.value_or(Outline());
  parents.summary = {};
  broadcast(transport(), parents);
  return parents;
}

UnitRule OpenCollection::widened(UnitRule rule, const QueryPlan& plan) const {
  const bool roots_may_fit = any_input(roster, [&](const Input& input) { return input.bytes <= rule.wide; });
  widen_units(rule, plan, roots_may_fit);
  return rule;
}

}  // namespace statsreduce
