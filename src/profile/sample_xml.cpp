#include "profile/sample_xml.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "outline/dropped.hpp"
#include "tree/sampled_batches.hpp"
#include "xml/decode.hpp"
#include "xml/markup.hpp"

namespace statsreduce {
namespace {

/// XML cannot hold the control characters that we read as flaws, so they become U+FFFD. A dropped value is empty.
void append_value(std::string& xml, std::string_view raw, Quoting quoting) {
  if (has_dropped_text(raw)) return;
  std::string scratch;
  for (std::string_view text = decode(raw, quoting, scratch); !text.empty();) {
    const bool non_character = text.starts_with("\xEF\xBF\xBE") || text.starts_with("\xEF\xBF\xBF");
    const char c = text.front();
    if (non_character || (static_cast<unsigned char>(c) < ' ' && !is_space(c))) {
      xml += "\xEF\xBF\xBD";
    } else if (quoting == Quoting::content && (c == '\n' || c == '\t' || c == '"' || c == '\'')) {
      xml += c;
    } else {
      append_escaped(xml, text.substr(0, 1));
    }
    text.remove_prefix(non_character ? 3 : 1);
  }
}

class SampleWriter {
 public:
  SampleWriter(const SketchData& sketch, const std::function<void(std::string_view)>& write)
      : sketch_(sketch), write_(write), units_(units_in_document_order(sketch)) {
    std::uint64_t documents = 0;
    for (const auto& [identity, shard] : sketch.shards)
      documents += sketch.inclusion_of(identity) == nullptr ? shard.documents : 0;
    wrapped_ = documents != 1 || units_.empty();
    for (std::size_t i = 0; i < units_.size(); ++i) {
      if (units_[i].is_in_context())
        context_weights_[{units_[i].context, units_[i].leading_rank}] = 1 / units_[i].probability;
    }
  }

  void run() {
    xml_ = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" +
           (wrapped_ ? fmt::format("<sr:sample{}>\n", kSampleNamespace) : "");
    for (const SampledUnit& unit : units_) {
      const std::string_view bytes = unit.bytes;
      if (unit.kind == UnitKind::text) continue;
      go_under(sketch_.ancestors(unit.shard, unit.context));
      if (!unit.is_in_context())
        append_element(bytes.substr(next_tag(bytes, 0).begin), 1 / unit.probability, open_.empty());
      if (xml_.size() > 1 << 16) {
        write_(xml_);
        xml_.clear();
      }
    }
    go_under({});
    write_(xml_ + (wrapped_ ? "</sr:sample>\n" : ""));
  }

 private:
  void go_under(const std::vector<Ancestor>& ancestors) {
    const auto same =
        std::ranges::mismatch(open_, ancestors, {}, &Ancestor::context, &Ancestor::context).in1 - open_.begin();
    for (; std::ssize(open_) > same; open_.pop_back())
      xml_ += fmt::format("</{}>\n", next_markup(open_.back().bytes, 0).name());
    for (const Ancestor& ancestor : std::span(ancestors).subspan(open_.size())) {
      const auto weight = [&](std::uint16_t rank) { return context_weights_[{ancestor.context, rank}]; };
      const Markup start = next_markup(ancestor.bytes, 0);
      append_element(start.bytes, weight(0), open_.empty());
      std::uint16_t rank = 0;
      for (Markup child = next_tag(ancestor.bytes, start.end); child;
           child = next_tag(ancestor.bytes, element_end(ancestor.bytes, child))) {
        append_element(ancestor.bytes.substr(child.begin, element_end(ancestor.bytes, child) - child.begin),
                       weight(++rank), false);
      }
      open_.push_back(ancestor);
    }
  }

  void append_element(std::string_view bytes, double weight, bool is_root) {
    std::size_t text_begin = 0;
    for (Markup tag = next_tag(bytes, 0); tag; tag = next_tag(bytes, tag.end)) {
      append_value(xml_, bytes.substr(text_begin, tag.begin - text_begin), Quoting::content);
      text_begin = tag.end;
      xml_.append(tag.opens() ? "<" : "</").append(tag.name());
      for_each_attribute(tag.bytes, [&](std::string_view name, std::string_view raw) {
        if (name == "xmlns:sr" || name == "sr:weight") return;  // a sample of a sample
        append_value(xml_.append(" ").append(name).append("=\""), raw, Quoting::attribute);
        xml_ += '"';
      });
      if (tag.begin == 0)
        xml_ +=
            fmt::format(R"({} sr:weight="{}")", is_root && !wrapped_ ? kSampleNamespace : "", format_number(weight));
      xml_ += tag.kind == Markup::empty_tag ? "/>" : ">";
    }
    xml_ += '\n';
  }

  const SketchData& sketch_;
  const std::function<void(std::string_view)>& write_;
  std::vector<SampledUnit> units_;
  std::map<std::pair<std::uint64_t, std::uint16_t>, double> context_weights_;
  bool wrapped_ = false;
  std::vector<Ancestor> open_;
  std::string xml_;
};

}  // namespace

void write_sample_xml(const SketchData& sketch, const std::function<void(std::string_view)>& write) {
  SampleWriter(sketch, write).run();
}

}  // namespace statsreduce
