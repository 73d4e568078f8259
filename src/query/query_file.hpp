#pragma once

#include <string>
#include <vector>

#include "base/yaml.hpp"
#include "statsreduce/query.hpp"

namespace statsreduce {

/// The items of a `--queries` file, each with its name.
std::vector<std::pair<std::string, Yaml>> read_named_items(const std::string& path);

/// One item as a query. What it does not say comes from `defaults`.
Query read_query(const Yaml& item, const Query& defaults);

/// Adds a mapping of prefixes, or a list of `PREFIX=URI`.
void read_namespaces(const Yaml& yaml, std::map<std::string, std::string>& namespaces);

/// Adds `PREFIX=URI`.
void bind_namespace(std::map<std::string, std::string>& namespaces, const std::string& binding);

/// The options that ask the query on a command line, quoted for a shell.
std::string as_options(const Query& query);

}  // namespace statsreduce
