#include "cluster/topology.hpp"

#include <re2/re2.h>

#include <filesystem>

#include "base/fail.hpp"
#include "base/yaml.hpp"

namespace statsreduce {
namespace {

constexpr std::size_t kMostSites = 100000;
constexpr std::size_t kDeepestSite = 2000;

Renames read_renames(const Yaml& yaml) {
  Renames renames;
  for (const auto& [from, to] : yaml.entries()) {
    const auto plain = [](const std::string& name) { return name.starts_with('@') ? name.substr(1) : name; };
    const std::string name = plain(to.text());
    if (name.empty() || name_end(name, 0) != name.size()) to.refuse(quote(name) + " is not an XML name");
    renames[plain(from)] = name;
  }
  return renames;
}

void read_site(const Yaml& yaml, std::size_t index, std::size_t depth, Topology& topology) {
  if (!yaml.is_map()) yaml.refuse("a site must be a mapping, such as `shards: [europe.xml]`");
  // YAML's aliases can make a tree endless.
  if (index >= kMostSites || depth > kDeepestSite)
    yaml.refuse(fmt::format("a topology can have {} sites, {} deep", kMostSites, kDeepestSite));
  yaml.allow_keys({"shards", "children", "host", "rename"});
  Site& site = topology.sites[index];
  site.host = yaml["host"].text_or("");
  site.renames = read_renames(yaml["rename"]);
  for (const Yaml& shard : yaml["shards"].items()) {
    site.shards.push_back({(std::filesystem::path(topology.folder) / shard.text()).lexically_normal(), shard.place()});
  }
  for (const Yaml& child : yaml["children"].items()) {
    topology.sites[index].children.push_back(topology.sites.size());
    topology.sites.emplace_back().parent = index;
    read_site(child, topology.sites.size() - 1, depth + 1, topology);
  }
}

}  // namespace

Topology read_topology(const std::string& path) {
  if (!std::filesystem::exists(path)) fail(Fault::usage, "{}: there is no such topology file", path);
  const std::string text = read_file(path);
  Topology topology;
  if (RE2::PartialMatch(text, R"((?im)^[^#\n]*\b(?:SwitchName|BlockName)\s*=)")) {
    topology.switches = parse_slurm_topology(text, path);
  } else {
    topology.folder = std::filesystem::path(path).parent_path();
    read_site(Yaml::parse(text, path), 0, 0, topology);
  }
  return topology;
}

bool same_host(std::string_view one, std::string_view other) {
  if (one.size() > other.size()) std::swap(one, other);
  return ascii_lower(other.substr(0, one.size())) == ascii_lower(one) &&
         (one.size() == other.size() || other[one.size()] == '.');
}

}  // namespace statsreduce
