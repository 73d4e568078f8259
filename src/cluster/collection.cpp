#include "cluster/collection.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "cluster/gather.hpp"
#include "sketch/builder.hpp"
#include "sketch/file.hpp"

namespace statsreduce {
namespace {

bool is_stored_sketch(const std::string& source) {
  std::error_code ignored;
  return !source.ends_with(".xml") && std::filesystem::is_regular_file(source, ignored) && is_sketch_file(source);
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

}  // namespace

Gathering::Gathering(const Collection& collection, Transport& transport) : transport_(transport) {
  agree(transport, [&] {
    if (!collection.topology.empty()) job.topology = read_topology(collection.topology);
    if (!collection.read.dtd.empty()) std::ignore = read_file(collection.read.dtd, 0, 1);
    if (transport.rank() == 0)
      std::ranges::copy_if(collection.sources, std::back_inserter(stored_paths_), is_stored_sketch);
    load_stored(collection);
  });
  SketchOptions& options = job.reading.sketch;
  if (transport.size() > 1) {
    StoredOptions chosen{options};
    from_wire(transport.all_gather(transport.rank() == 0 ? to_wire(stored_paths_, chosen) : "").front(), stored_paths_,
              chosen);
    options = chosen;
  }
  job.reading.rule.record = options.record;
  job.reading.scan.read = collection.read;

  std::vector<ShardName>& root = job.topology.sites.front().shards;
  const std::set<std::string_view> stored(stored_paths_.begin(), stored_paths_.end());
  for (const std::string& source : collection.sources) {
    if (!stored.contains(source)) root.push_back({source, "", false});
  }
  for (const std::string& pattern : collection.local) root.push_back({pattern, "", true});
  has_xml_ = std::ranges::any_of(job.topology.sites, [](const Site& site) { return !site.shards.empty(); });
  roster = call_roll(job.topology, collection.read.threads, transport);
  agree(transport, [&] {
    if (!has_xml_ && stored_paths_.empty())
      fail(Fault::usage, "there is nothing to read: name XML files, a folder, a stored sketch or a --topology");
    if (stored_) refuse_known_shards(*stored_, roster);
  });
}

void Gathering::load_stored(const Collection& collection) {
  for (const std::string& path : stored_paths_) {
    SketchData next = read_sketch(path);
    try {
      stored_ ? stored_->append(std::move(next)) : void(stored_ = std::move(next));
    } catch (const Error& error) {
      fail(error.fault(), "{}: {}", path, error.what());
    }
  }
  SketchOptions& options = job.reading.sketch = stored_ ? stored_->options : StoredOptions{};
  collection.choose_options(options);
  std::ignore = DropRule(options.drop, options.size);
  // Joining an empty sketch checks the options, and shrinks to the smaller size, before any XML is read.
  SketchData empty(options);
  if (!stored_) return;
  check_compatible(stored_->options, options);
  if (options.size < stored_->options.size || options.nodes < stored_->options.nodes) stored_->append(std::move(empty));
  options = stored_->options;
}

bool Gathering::can_reread() const {
  return std::ranges::all_of(roster.sites, [](const SiteRoster& site) {
    return std::ranges::all_of(site.inputs, [](const ListedInput& listed) { return listed.input.regular; });
  });
}

std::uint64_t Gathering::smallest_input() const {
  std::uint64_t smallest = UINT64_MAX;
  for (const SiteRoster& site : roster.sites) {
    for (const ListedInput& listed : site.inputs) smallest = std::min(smallest, listed.input.bytes);
  }
  return smallest;
}

JobResult Gathering::sketch() {
  if (!has_xml_) return {{stored_ ? std::move(*stored_) : SketchData(), nullptr}, {}};
  if (!job.checkpoint.empty()) {
    agree(transport_, [&] {
      std::error_code ignored;
      std::filesystem::create_directories(job.checkpoint, ignored);
      const OutputFile trial(job.checkpoint + "/trial");
    });
  }
  job.make_reader = [](const SiteReading& reading) { return std::make_unique<SketchBuilder>(reading); };
  JobResult scanned = run_job(job, roster, transport_);
  if (stored_) scanned.result.sketch.append(std::move(*stored_));
  return scanned;
}

JobResult Gathering::pass(MakeReader make_reader) {
  if (!stored_paths_.empty()) {
    throw AgreedError(
        Fault::usage,
        fmt::format("{} is a stored sketch, but this reads every record and so needs the XML", stored_paths_.front()));
  }
  return pass_over_xml(std::move(make_reader));
}

JobResult Gathering::pass_over_xml(MakeReader make_reader) {
  Job own = job;
  own.make_reader = std::move(make_reader);
  own.checkpoint.clear();
  own.reading.sketch = {.size = UINT64_MAX / 2,
                        .seed = job.reading.sketch.seed,
                        .nodes = job.reading.sketch.nodes,
                        .depth = job.reading.sketch.depth};
  return run_job(own, roster, transport_);
}

SketchData Gathering::find_leaves(MakeReader make_leaf_finder) {
  if (job.topology.sites.size() == 1) return {};
  if (!can_reread())
    throw AgreedError(
        Fault::usage,
        "this run reads some of the topology's shards twice, to find their leaves, so none can be a pipe");
  SketchData leaves = pass_over_xml(std::move(make_leaf_finder)).result.sketch;
  leaves.summary = {};
  from_wire(transport_.all_gather(transport_.rank() == 0 ? to_wire(leaves) : "").front(), leaves);
  return leaves;
}

}  // namespace statsreduce
