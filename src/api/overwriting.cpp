#include "api/overwriting.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "extract/xml_subset.hpp"
#include "input/file_kinds.hpp"
#include "profile/sample_xml.hpp"
#include "sketch/format/file.hpp"

namespace statsreduce {
namespace {

std::string_view name_of(OutputKind kind) {
  if (kind == OutputKind::sketch) return "a sketch";
  if (kind == OutputKind::table) return "a table";
  if (kind == OutputKind::subset) return "XML that extract wrote";
  return kind == OutputKind::page ? "an HTML page" : "a sample";
}

bool is_xml_input(const std::string& output, const Roster& roster) {
  std::error_code unnamed;
  const std::string canonical = std::filesystem::canonical(output, unnamed);
  return std::ranges::any_of(roster.sites, [&](const SiteRoster& site) {
    return std::ranges::any_of(site.inputs, [&](const ListedInput& listed) {
      const Input& input = listed.input;
      return input.canonical == canonical && (!input.in_folder || input.path.find(".xml") != std::string::npos);
    });
  });
}

bool holds_other_data(const std::string& output, OutputKind kind) {
  const std::string start = read_file(output, 0, 1 << 16);
  if (start.empty()) return false;
  if (is_sketch_file(output)) return kind != OutputKind::sketch;
  if (kind == OutputKind::page && ascii_lower(start).starts_with("<!doctype html")) return false;
  if (kind == OutputKind::sample && start.find(kSampleNamespace) != std::string::npos) return false;
  if (kind == OutputKind::subset && start.starts_with(kSubsetProlog)) return false;
  return is_packed(start) || starts_with_markup(start);
}

}  // namespace

void refuse_overwriting(const std::string& output, OutputKind kind, const Roster& inputs) {
  if (std::error_code absent; !std::filesystem::is_regular_file(output, absent)) return;
  const auto refuse = [&](std::string_view what) {
    fail(Fault::usage, "{} is {}, and would be overwritten; choose another name", output, what);
  };
  if (is_xml_input(output, inputs)) refuse("one of the inputs");
  if (holds_other_data(output, kind)) refuse(fmt::format("not {}", name_of(kind)));
}

void refuse_folder_of_inputs(const std::string& folder, const Roster& inputs) {
  std::error_code absent;
  const std::filesystem::path canonical = std::filesystem::canonical(folder, absent);
  for (const SiteRoster& site : inputs.sites) {
    for (const ListedInput& listed : site.inputs) {
      if (!absent && std::filesystem::path(listed.input.canonical).parent_path() == canonical)
        fail(Fault::usage, "{} holds the input {}, and would be replaced; choose another name", folder,
             listed.input.path);
    }
  }
}

}  // namespace statsreduce
