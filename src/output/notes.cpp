#include "output/notes.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace statsreduce {

std::vector<std::string> reading_notes(const SketchData& sketch) {
  std::vector<std::string> flaws;
  const auto add = [&](std::uint64_t count, std::string_view noun, std::string_view rest) {
    if (count > 0) flaws.push_back(count_of(count, noun) + std::string(rest));
  };
  add(sketch.flaws.late_declarations, "XML declaration", " after blank lines or extra byte order marks");
  add(sketch.flaws.further_documents, "further document", " in the same file");
  add(sketch.flaws.bare_ampersands, "bare ampersand", "");
  add(sketch.flaws.control_characters, "control character", "");
  std::vector<std::string> notes;
  if (!flaws.empty())
    notes.push_back(fmt::format("Read despite flaws (--strict refuses them): {}.", fmt::join(flaws, ", ")));
  if (sketch.passed_over > 0)
    notes.push_back(fmt::format("Passed over {} that {} hidden or not XML.", count_of(sketch.passed_over, "file"),
                                sketch.passed_over == 1 ? "is" : "are"));
  if (sketch.unread.count > 0) notes.push_back(sketch.unread.note());
  if (std::string unread = sketch.unread_dtd_note(); !unread.empty()) notes.push_back(std::move(unread));
  return notes;
}

std::string closing_summary(const JobResult& done, double seconds, std::size_t ranks) {
  const auto bytes = static_cast<double>(done.result.sketch.input_bytes());
  const Costs& costs = done.costs;
  std::string text =
      fmt::format("Read {} of XML in {:.2f} s ({}/s).", format_bytes(bytes), seconds, format_bytes(bytes / seconds));
  if (costs.resumed_parts > 0)
    text += fmt::format(" Resumed {} from the checkpoint.", count_of(costs.resumed_parts, "part"));
  if (ranks > 1) {
    text +=
        fmt::format(" Slowest of {} ranks: rank {}, {:.2f} s. Reduction: {:.2f} s, {} in {}, the largest {}.", ranks,
                    costs.slowest_rank, costs.slowest_seconds, std::max(0.0, seconds - costs.slowest_seconds),
                    format_bytes(static_cast<double>(costs.message_bytes)), count_of(costs.messages, "message"),
                    format_bytes(static_cast<double>(costs.largest_message)));
  }
  return text;
}

}  // namespace statsreduce
