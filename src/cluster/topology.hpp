#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "input/listing.hpp"
#include "xml/normaliser.hpp"

namespace statsreduce {

/// A name for some inputs: a file, a folder or a pattern.
struct SourcePattern {
  std::string pattern;
  std::string place;                ///< `file:line`, if it comes from a topology file.
  bool local = false;               ///< Each host has its own files under this name.
  const Source* callers = nullptr;  ///< Memory or a stream, which `pattern` only names.

  /// Each rank has its own files under this name.
  [[nodiscard]] bool per_rank() const { return callers == nullptr && pattern.find("{rank}") != std::string::npos; }
};

struct Site {
  std::size_t parent = 0;  ///< The root's is itself.
  std::vector<std::size_t> children;
  std::vector<SourcePattern> shards;
  std::string host;  ///< If set, the shards are on this host's own disk.
  Renames renames;
};

/// The tree that sketches are reduced along.
struct Topology {
  std::vector<Site> sites{1};  ///< In pre-order.
  std::string folder;          ///< Of the topology file.

  /// From Slurm's topology.conf: for each node, its switches from the top down.
  std::map<std::string, std::vector<std::string>> switches;
};

/// Reads our YAML form, or Slurm's topology.conf.
Topology read_topology(const std::string& path);

/// The names in a Slurm host list such as `tux[0-3,12],n[001-064]`.
std::vector<std::string> expand_host_list(std::string_view list);

/// For each node of a topology.conf, its switches from the top down.
std::map<std::string, std::vector<std::string>> parse_slurm_topology(std::string_view text, const std::string& path);

/// Whether two names mean one host; one may lack the domain.
bool same_host(std::string_view one, std::string_view other);

}  // namespace statsreduce
