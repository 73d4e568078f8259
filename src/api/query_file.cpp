#include "statsreduce/query_file.hpp"

#include <filesystem>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/byte_source.hpp"
#include "options/query_options.hpp"

namespace statsreduce {
namespace {

template <class AnyQuery>
AnyQuery checked(AnyQuery query, const std::string& name, const Yaml& item) {
  try {
    check(query);
  } catch (const Error& error) {
    item.refuse(fmt::format("query {}: {}", quote(name), error.what()));
  }
  return query;
}

}  // namespace

QueryFile read_query_file(const std::string& path, const Query& defaults) {
  if (!std::filesystem::exists(path)) fail(Fault::usage, "{}: there is no such query file", path);
  const Yaml yaml = Yaml::parse(read_file(path), path);
  QueryFile file;
  std::set<std::string> names;
  for (const Yaml& item : (yaml["queries"].given() ? yaml["queries"] : yaml).items()) {
    if (!item.is_map()) item.refuse("a query must be a mapping, such as `- {name: orders, base: //order}`");
    const std::string name = item["name"].text_or(fmt::format("query {}", names.size() + 1));
    if (!names.insert(name).second) item.refuse(fmt::format("two queries are named {}", quote(name)));
    if (item["window"].given()) {
      file.window_queries.push_back({name, checked(read_window_query(item, "name"), name, item)});
    } else {
      file.queries.push_back({name, checked(read_query(item, defaults, "name"), name, item)});
    }
  }
  if (names.empty()) yaml.refuse("the file lists no queries");
  return file;
}

}  // namespace statsreduce
