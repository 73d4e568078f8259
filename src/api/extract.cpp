// Where a collection's rows come from, and where they go.
#include <filesystem>

#include "api/extract_job.hpp"
#include "api/overwriting.hpp"
#include "api/parts_folder.hpp"
#include "base/fail.hpp"
#include "extract/from_sketch.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

std::string folder_of(const std::string& path) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).parent_path();
}

std::string temporary_folder() {
  std::error_code none;
  const fs::path folder = fs::temp_directory_path(none);
  return none ? "." : folder;
}

void check_sources(OpenCollection& source, const Extraction& extraction) {
  agree(source.transport(), [&] {
    check(extraction);
    if (source.has_xml() && source.has_stored_sketches())
      fail(
          Fault::usage,
          "rows come from XML or from stored sketches, and not from both. For a sketch's columns, give it as --schema");
  });
}

Extracted extract_stored(OpenCollection& source, const Extraction& extraction, const Write& write) {
  std::optional<Outline> schema;
  if (!extraction.schema.empty()) schema = read_schema(extraction.schema, source.transport());
  const std::optional<SketchData> sketch = source.sketch(source.sketch_options.size);
  Extracted extracted;
  agree(source.transport(), [&] {
    if (sketch)
      extracted = extract_sample(extraction, *sketch, schema ? *schema : static_cast<const Outline&>(*sketch), write);
  });
  return extracted;
}

Extracted extract_in_one(OpenCollection& source, const Extraction& extraction, const Write& write,
                         std::string spool_folder) {
  if (source.has_stored_sketches()) return extract_stored(source, extraction, write);
  return ExtractJob(source, extraction, std::move(spool_folder)).write_one_file(write);
}

}  // namespace

Extracted Collection::extract(const Extraction& extraction, const Write& write) {
  check_sources(*open_, extraction);
  return extract_in_one(*open_, extraction, write, temporary_folder());
}

Extracted Collection::extract_to_file(const Extraction& extraction, const std::string& path) {
  check_sources(*open_, extraction);
  std::optional<OutputFile> file;
  agree(open_->transport(), [&] {
    if (open_->transport().rank() != 0) return;
    check_output(path, extraction.format == RowFormat::xml ? OutputKind::subset : OutputKind::table);
    file.emplace(path);
  });
  // Beside the file there is room for what is to go into it. A device has no such place.
  std::error_code absent;
  const bool is_device = path == "-" || (fs::exists(path, absent) && !fs::is_regular_file(path, absent));
  const bool is_ours = file && !is_device;
  Extracted extracted = extract_in_one(
      *open_, extraction, [&](std::string_view bytes) { file->write(bytes); },
      is_ours ? folder_of(path) : temporary_folder());
  if (file) file->commit();
  return extracted;
}

Extracted Collection::extract_to_parts(const Extraction& extraction, const std::string& folder) {
  check_sources(*open_, extraction);
  agree(open_->transport(), [&] { refuse_folder_of_inputs(folder, open_->roster); });
  if (!has_stored_sketches()) {
    {
      const PartsFolder trial(folder, open_->transport());
    }  // so that no scan is wasted
    return ExtractJob(*open_, extraction, folder_of(folder)).write_parts(folder);
  }
  PartsFolder parts(folder, open_->transport());
  std::optional<OutputFile> part;
  agree(open_->transport(), [&] {
    if (open_->transport().rank() == 0) part.emplace(parts.path_of_part(0, 1, extraction.format));
  });
  Extracted extracted = extract_stored(*open_, extraction, [&](std::string_view bytes) { part->write(bytes); });
  if (part) part->commit();
  parts.commit();
  return extracted;
}

}  // namespace statsreduce
